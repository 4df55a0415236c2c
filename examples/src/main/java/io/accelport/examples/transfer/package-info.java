/** Two programs that move a tensor from one process's device to another's. */
@NullMarked
package io.accelport.examples.transfer;

import org.jspecify.annotations.NullMarked;
