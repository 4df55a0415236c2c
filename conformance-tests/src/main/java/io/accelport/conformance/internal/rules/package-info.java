/** The numbered rules, one class for each chapter. {@code docs/spi-rules.md} is kept in step with them by a test. */
@NullMarked
package io.accelport.conformance.internal.rules;

import org.jspecify.annotations.NullMarked;
