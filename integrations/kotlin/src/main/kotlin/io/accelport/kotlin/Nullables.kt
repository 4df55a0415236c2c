package io.accelport.kotlin

import io.accelport.allocator.MemorySnapshot
import io.accelport.runtime.DeviceBuffer
import io.accelport.runtime.DeviceMemory
import io.accelport.runtime.DeviceStream

/**
 * As [DeviceStream.tryAllocate], with null for a request that does not fit at once.
 *
 * @since 0.2
 */
public fun DeviceStream.allocateOrNull(bytes: Long): DeviceBuffer? = tryAllocate(bytes).orElse(null)

/**
 * As [DeviceMemory.baseAllocation], with null for an address that the allocator does not hold.
 *
 * @since 0.2
 */
public fun DeviceMemory.baseAllocationOrNull(address: Long): MemorySnapshot.Segment? =
    baseAllocation(address).orElse(null)
