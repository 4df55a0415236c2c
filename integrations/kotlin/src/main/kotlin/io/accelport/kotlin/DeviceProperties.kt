package io.accelport.kotlin

import io.accelport.runtime.Device
import io.accelport.runtime.DeviceEvent
import io.accelport.runtime.DeviceMemory
import io.accelport.runtime.DeviceStream
import io.accelport.runtime.Workspace
import io.accelport.spi.BackendInfo
import io.accelport.spi.DeviceId
import io.accelport.spi.DeviceKind
import io.accelport.spi.DeviceProperties
import io.accelport.spi.DeviceType
import io.accelport.spi.ElementType
import io.accelport.spi.kernel.KernelImage

/**
 * As [DeviceId.ordinal].
 *
 * @since 0.2
 */
public val DeviceId.ordinal: Int
    get() = ordinal()

/**
 * As [DeviceId.type].
 *
 * @since 0.2
 */
public val DeviceId.type: DeviceType
    get() = type()

/**
 * As [DeviceProperties.architecture], with null for empty.
 *
 * @since 0.2
 */
public val DeviceProperties.architecture: String?
    get() = architecture().orElse(null)

/**
 * As [DeviceProperties.attributes].
 *
 * @since 0.2
 */
public val DeviceProperties.attributes: Map<String, String>
    get() = attributes()

/**
 * As [DeviceProperties.computeUnits], with null for empty.
 *
 * @since 0.2
 */
public val DeviceProperties.computeUnits: Int?
    get() = computeUnits().takeIf { it.isPresent }?.asInt

/**
 * As [DeviceProperties.fp16], with null for empty.
 *
 * @since 0.2
 */
public val DeviceProperties.fp16: Boolean?
    get() = fp16().orElse(null)

/**
 * As [DeviceProperties.fp64], with null for empty.
 *
 * @since 0.2
 */
public val DeviceProperties.fp64: Boolean?
    get() = fp64().orElse(null)

/**
 * As [DeviceProperties.kind], with null for empty.
 *
 * @since 0.2
 */
public val DeviceProperties.kind: DeviceKind?
    get() = kind().orElse(null)

/**
 * As [DeviceProperties.maxAllocationBytes], with null for empty.
 *
 * @since 0.2
 */
public val DeviceProperties.maxAllocationBytes: Long?
    get() = maxAllocationBytes().takeIf { it.isPresent }?.asLong

/**
 * As [DeviceProperties.maxBlockThreads], with null for empty.
 *
 * @since 0.2
 */
public val DeviceProperties.maxBlockThreads: Int?
    get() = maxBlockThreads().takeIf { it.isPresent }?.asInt

/**
 * As [DeviceProperties.maxSharedBytes], with null for empty.
 *
 * @since 0.2
 */
public val DeviceProperties.maxSharedBytes: Int?
    get() = maxSharedBytes().takeIf { it.isPresent }?.asInt

/**
 * As [DeviceProperties.name].
 *
 * @since 0.2
 */
public val DeviceProperties.name: String
    get() = name()

/**
 * As [DeviceProperties.totalBytes].
 *
 * @since 0.2
 */
public val DeviceProperties.totalBytes: Long
    get() = totalBytes()

/**
 * As [DeviceType.index].
 *
 * @since 0.2
 */
public val DeviceType.index: Int
    get() = index()

/**
 * As [DeviceType.name].
 *
 * @since 0.2
 */
public val DeviceType.name: String
    get() = name()

/**
 * As [ElementType.bytes].
 *
 * @since 0.2
 */
public val ElementType.bytes: Int
    get() = bytes()

/**
 * As [Device.backend].
 *
 * @since 0.2
 */
public val Device.backend: BackendInfo
    get() = backend()

/**
 * As [Device.currentStream].
 *
 * @since 0.2
 */
public val Device.currentStream: DeviceStream
    get() = currentStream()

/**
 * As [Device.defaultStream].
 *
 * @since 0.2
 */
public val Device.defaultStream: DeviceStream
    get() = defaultStream()

/**
 * As [Device.driverName].
 *
 * @since 0.2
 */
public val Device.driverName: String
    get() = driverName()

/**
 * As [Device.id].
 *
 * @since 0.2
 */
public val Device.id: DeviceId
    get() = id()

/**
 * As [Device.kernelForms].
 *
 * @since 0.2
 */
public val Device.kernelForms: Set<KernelImage.Form>
    get() = kernelForms()

/**
 * As [Device.memory].
 *
 * @since 0.2
 */
public val Device.memory: DeviceMemory
    get() = memory()

/**
 * As [Device.nativeContext].
 *
 * @since 0.2
 */
public val Device.nativeContext: Long
    get() = nativeContext()

/**
 * As [Device.properties].
 *
 * @since 0.2
 */
public val Device.properties: DeviceProperties
    get() = properties()

/**
 * As [DeviceEvent.device].
 *
 * @since 0.2
 */
public val DeviceEvent.device: Device
    get() = device()

/**
 * As [DeviceEvent.nativeHandle].
 *
 * @since 0.2
 */
public val DeviceEvent.nativeHandle: Long
    get() = nativeHandle()

/**
 * As [DeviceStream.device].
 *
 * @since 0.2
 */
public val DeviceStream.device: Device
    get() = device()

/**
 * As [DeviceStream.nativeHandle].
 *
 * @since 0.2
 */
public val DeviceStream.nativeHandle: Long
    get() = nativeHandle()

/**
 * As [DeviceStream.workspace].
 *
 * @since 0.2
 */
public val DeviceStream.workspace: Workspace
    get() = workspace()
