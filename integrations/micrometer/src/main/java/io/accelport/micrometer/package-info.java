/** The Micrometer binder. */
@NullMarked
package io.accelport.micrometer;

import org.jspecify.annotations.NullMarked;
