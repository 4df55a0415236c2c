/**
 * The validating wrapper, which checks a backend's answers against the SPI's rules and can log each call.
 *
 * <p>It runs between {@code bind} and {@code restore}, where a virtual thread must not park. So it takes no lock, and
 * keeps its tables in skip lists.
 */
@NullMarked
package io.accelport.registry.internal.validation;

import org.jspecify.annotations.NullMarked;
