/** Finds leaks from what grows while the same calls are repeated. */
@NullMarked
package io.accelport.conformance.internal.leaks;

import org.jspecify.annotations.NullMarked;
