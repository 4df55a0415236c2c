/** The command {@code accelport prove}, which tries everything on one card and writes one report. */
@NullMarked
package io.accelport.prove;

import org.jspecify.annotations.NullMarked;
