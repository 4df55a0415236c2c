/** Shares a device, a stream and buffers with LWJGL, which knows nothing of Accelport. */
@NullMarked
package io.accelport.examples.lwjgl;

import org.jspecify.annotations.NullMarked;
