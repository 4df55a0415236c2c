/** Small programs that use the public API, one in each subpackage. */
@NullMarked
package io.accelport.examples;

import org.jspecify.annotations.NullMarked;
