package com.acme.accelport

import com.google.auto.service.AutoService
import io.accelport.spi.AllocatorHooks
import io.accelport.spi.Backend
import io.accelport.spi.BackendContext
import io.accelport.spi.BackendInfo
import io.accelport.spi.BackendProvider
import io.accelport.spi.DeviceGuardProvider
import io.accelport.spi.DeviceProperties
import io.accelport.spi.Handover
import io.accelport.spi.HostMemory
import io.accelport.spi.HostRegion
import io.accelport.spi.OutOfDeviceMemoryException
import java.util.Collections
import java.util.concurrent.atomic.AtomicLong

private const val CAPACITY = 1L shl 30
private const val DOMAIN = "acme/1"

/** A whole plugin. Its device is host memory: put your driver's calls in place of that. */
@AutoService(BackendProvider::class)
class AcmeProvider : BackendProvider {
    override fun info() = BackendInfo.builder(BackendProvider.SPI_VERSION, "acme").version("1.0.0").build()

    // Load the driver here, or throw BackendUnavailableException.
    override fun open(context: BackendContext): Backend {
        val inherited = context.predecessorState(DOMAIN).orElse(null)
        return AcmeBackend(inherited?.get("free") as? AtomicLong ?: AtomicLong(CAPACITY))
    }
}

private class AcmeBackend(private val free: AtomicLong) : Backend, DeviceGuardProvider, AllocatorHooks, Handover {
    override fun devices() = this

    override fun memory() = this

    override fun driver() = "Acme template (host memory, no hardware)"

    override fun count() = 1

    override fun properties(device: Int) = DeviceProperties.of("Acme One", CAPACITY)

    // Make the device current on this thread, and return what was current before.
    override fun bind(device: Int) = 0L

    override fun restore(token: Long) {}

    override fun allocate(device: Int, bytes: Long): Long {
        if (free.getAndUpdate { left -> if (left < bytes) left else left - bytes } < bytes) {
            throw OutOfDeviceMemoryException("acme:$device has no room for $bytes bytes.")
        }
        return HostMemory.allocate(bytes, alignment())
    }

    override fun free(device: Int, address: Long, bytes: Long) {
        HostMemory.free(address)
        free.addAndGet(bytes)
    }

    override fun freeBytes(device: Int) = free.get()

    override fun upload(device: Int, stream: Long, source: HostRegion, target: Long) =
        source.copyTo(HostRegion.at(target, source.size()))

    override fun download(device: Int, stream: Long, source: Long, target: HostRegion) =
        HostRegion.at(source, target.size()).copyTo(target)

    override fun copy(device: Int, stream: Long, source: Long, target: Long, bytes: Long) =
        HostRegion.at(source, bytes).copyTo(HostRegion.at(target, bytes))

    override fun domain() = DOMAIN

    // The state outlives this jar, so it holds only the JDK's classes. Kotlin's are inside this jar too.
    override fun state(): Map<String, Any> = Collections.singletonMap("free", free)

    override fun detach() {}
}
