package io.accelport.kotlin.example

import io.accelport.kotlin.asContextElement
import io.accelport.kotlin.await
import io.accelport.runtime.Accelport
import io.accelport.runtime.Device
import java.nio.IntBuffer
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.runBlocking

/** Clears the second half of a batch on the device. No thread waits meanwhile. */
suspend fun Device.clearSecondHalf(batch: IntArray): IntArray {
    val stream = currentStream()
    val bytes = 4L * batch.size
    return stream.allocate(bytes).use { buffer ->
        allocateHost(bytes).use { result ->
            stream.copy(batch, buffer)
            stream.fill(buffer.slice(bytes / 2, bytes / 2), 0)
            stream.copy(buffer, result)
            stream.await()
            IntArray(batch.size).also { result.read(IntBuffer.wrap(it)) }
        }
    }
}

fun main() = runBlocking {
    Accelport.open().use { port ->
        val device = port.preferredDevice()
        val batches = listOf(intArrayOf(1, 2, 3, 4), intArrayOf(5, 6, 7, 8))
        val results = batches.map { batch ->
            val stream = device.newStream()
            async(Dispatchers.Default + stream.asContextElement()) { stream.use { device.clearSecondHalf(batch) } }
        }
        println(results.awaitAll().map { it.toList() }) // [[1, 2, 0, 0], [5, 6, 0, 0]]
    }
}
