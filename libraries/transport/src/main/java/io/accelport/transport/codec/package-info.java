/** Serialise, allocate and deserialise: the three steps that put tensors on any RPC library. */
@NullMarked
package io.accelport.transport.codec;

import org.jspecify.annotations.NullMarked;
