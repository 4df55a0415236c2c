package io.accelport.examples.kotlin

import io.accelport.kotlin.*
import io.accelport.runtime.Device
import io.accelport.spi.kernel.JavaKernel
import io.accelport.spi.kernel.KernelImage

private const val BLOCK = 64

private val portable =
    KernelImage.ofPortable(
        """
        kernel void square(global float *x, int n) {
            int i = get_global_id(0);
            if (i < n) x[i] *= x[i];
        }
        """
    )

private val onHost =
    JavaKernel.perBlock("float *x, int n") { call ->
        val x = call.floats(0)
        val first = call.block(0) * BLOCK
        for (i in first..<minOf(first + BLOCK, call.intArgument(1))) x.put(i, x[i] * x[i])
    }

/** Squares numbers on a device, for any number of coroutines at once. */
class SquareService(private val device: Device) : AutoCloseable {
    private val module = device.loadModule(portable.or(KernelImage.ofJava(mapOf("square" to onHost))))
    private val square = module["square"]

    /** Each request has its own stream. A cancellation closes the stream and the buffer, even under queued work. */
    suspend fun answer(values: FloatArray): FloatArray = device.withStream {
        upload(values).use { buffer ->
            square(this, grid(values.size / BLOCK + 1, BLOCK), buffer, values.size)
            await()
            downloadFloats(buffer)
        }
    }

    override fun close() = module.close()
}
