/** Messages and their tensors, and the forms that they take on the way to another process. */
@NullMarked
package io.accelport.transport;

import org.jspecify.annotations.NullMarked;
