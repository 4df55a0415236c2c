/**
 * The parts that backends over a native driver have in common, starting at {@link
 * io.accelport.plugin.support.backend.DriverSession}.
 *
 * <p>Most of this runs while a device is bound to the OS thread, where a virtual thread must not wait for a lock. So what
 * is shared here is kept in structures that take none.
 */
@NullMarked
package io.accelport.plugin.support.backend;

import org.jspecify.annotations.NullMarked;
