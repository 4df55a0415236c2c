/**
 * Seeded programs of SPI calls, checked against a sequential model.
 *
 * <p>A {@code Program} is a list of {@code Step}s that name their memory, streams and events by number. {@link
 * io.accelport.conformance.internal.programs.Theme} draws programs through an {@code Author}, which adds just the waits
 * that the {@code Model} asks for. The model turns a program into a plan with the expected bytes, and drops each step that
 * would race or use something that is gone. Any part of a program is therefore a correct program, which is what lets the
 * {@code Shrinker} remove steps freely. An {@code Execution} runs a plan, and {@code JavaSource} prints it.
 */
@NullMarked
package io.accelport.conformance.internal.programs;

import org.jspecify.annotations.NullMarked;
