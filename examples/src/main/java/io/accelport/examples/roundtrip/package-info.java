/** The first program: values go to a device and come back. */
@NullMarked
package io.accelport.examples.roundtrip;

import org.jspecify.annotations.NullMarked;
