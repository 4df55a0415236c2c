/** The SPI's rules as JUnit 5 tests: implement {@link io.accelport.conformance.BackendConformance}. */
@NullMarked
package io.accelport.conformance;

import org.jspecify.annotations.NullMarked;
