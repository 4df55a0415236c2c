/** The command that times Accelport beside its peers. */
@NullMarked
package io.accelport.benchmarks;

import org.jspecify.annotations.NullMarked;
