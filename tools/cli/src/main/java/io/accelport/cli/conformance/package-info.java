/** The {@code conformance} command. */
@NullMarked
package io.accelport.cli.conformance;

import org.jspecify.annotations.NullMarked;
