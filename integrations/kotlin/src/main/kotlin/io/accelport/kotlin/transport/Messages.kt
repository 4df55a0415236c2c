package io.accelport.kotlin.transport

import io.accelport.runtime.DeviceSlice
import io.accelport.spi.DeviceId
import io.accelport.spi.ElementType
import io.accelport.transport.DeviceMap
import io.accelport.transport.Message
import io.accelport.transport.Tensor

/**
 * Builds a message to send. The tensors' buffers stay the caller's: closing the message does not close them.
 *
 * @since 0.2
 */
public fun message(type: String, build: Message.Builder.() -> Unit = {}): Message =
    Message.builder(type).borrowTensors().apply(build).build()

/**
 * Views this range as a dense tensor.
 *
 * @since 0.2
 */
public fun DeviceSlice.asTensor(type: ElementType, vararg shape: Int): Tensor =
    Tensor.of(this, type, *LongArray(shape.size) { shape[it].toLong() })

/**
 * As [DeviceMap.targetOf], with null for a device that the map does not name.
 *
 * @since 0.2
 */
public fun DeviceMap.targetOrNull(type: String, ordinal: Int): DeviceId? = targetOf(type, ordinal).orElse(null)
