/** The time that discovery adds to a program. */
@NullMarked
package io.accelport.benchmarks.startup;

import org.jspecify.annotations.NullMarked;
