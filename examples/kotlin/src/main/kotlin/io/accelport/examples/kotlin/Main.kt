package io.accelport.examples.kotlin

import io.accelport.kotlin.*
import io.accelport.runtime.Device
import io.accelport.spi.AccelportException
import kotlin.system.exitProcess
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.withContext

private const val CLIENTS = 16
private const val REQUESTS_EACH = 30

/** Returns how many answers were right. Every third request is cancelled as soon as its work is queued. */
suspend fun serveClients(device: Device): Int =
    SquareService(device).use { service ->
        withContext(Dispatchers.Default) {
            val clients =
                List(CLIENTS) { client ->
                    async {
                        (1..REQUESTS_EACH).count { number ->
                            val values = FloatArray(10_000) { index -> (client + index % 100).toFloat() }
                            val request = async(start = CoroutineStart.UNDISPATCHED) { service.answer(values) }
                            if (number % 3 == 0) {
                                request.cancelAndJoin()
                                false
                            } else {
                                request.await().toList() == values.map { value -> value * value }
                            }
                        }
                    }
                }
            clients.awaitAll().sum()
        }
    }

suspend fun main(args: Array<String>) {
    try {
        accelport().use { port ->
            val device = args.firstOrNull()?.let(port::device) ?: port.preferredDevice()
            val right = serveClients(device)
            println(
                "${device.id}: ${CLIENTS * REQUESTS_EACH} requests, a third of them cancelled, $right right answers"
            )
            println("${port.openHandles.size} handles are still open")
        }
    } catch (failure: AccelportException) {
        System.err.println(failure.message)
        exitProcess(1)
    }
}
