/** Runs rules and gives their verdicts, in this JVM or in a child. */
@NullMarked
package io.accelport.conformance.internal.run;

import org.jspecify.annotations.NullMarked;
