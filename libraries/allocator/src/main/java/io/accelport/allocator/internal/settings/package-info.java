/**
 * Reads settings strings and works out each device type's values.
 *
 * <p>A <i>source</i> is one string, which parses into <i>assignments</i>. Those in force are kept as written, because a
 * backend that knows their keys may arrive later. Whenever they or the vendors' hooks change, a new immutable
 * <i>resolution</i> is computed from scratch and swapped in, which is what makes a change all or nothing.
 */
@NullMarked
package io.accelport.allocator.internal.settings;

import org.jspecify.annotations.NullMarked;
