/** Accelport's devices as a Spark resource. See docs/spark.md. */
@NullMarked
package io.accelport.spark;

import org.jspecify.annotations.NullMarked;
