/** Steps that run in order on a stream, with tuning and profiling. */
@NullMarked
package io.accelport.runtime.plan;

import org.jspecify.annotations.NullMarked;
