package io.accelport.kotlin

import io.accelport.allocator.Settings
import io.accelport.registry.BackendEvent
import io.accelport.registry.BackendState
import io.accelport.registry.BackendStatus
import io.accelport.registry.Departure
import io.accelport.registry.Drain
import io.accelport.registry.Installation
import io.accelport.runtime.Accelport
import io.accelport.runtime.AssertionReport
import io.accelport.runtime.Device
import io.accelport.runtime.DeviceAssertionException
import io.accelport.runtime.DeviceAssertions
import io.accelport.runtime.DeviceMonitor
import io.accelport.runtime.OpenHandle
import io.accelport.spi.AccelportException
import io.accelport.spi.BackendInfo
import io.accelport.spi.DeviceId
import io.accelport.spi.DeviceType
import io.accelport.spi.DriverError
import io.accelport.spi.SettingKey
import kotlin.time.Duration
import kotlin.time.toKotlinDuration

/**
 * As [AccelportException.driverError], with null for empty.
 *
 * @since 0.2
 */
public val AccelportException.driverError: DriverError?
    get() = driverError().orElse(null)

/**
 * As [BackendInfo.name].
 *
 * @since 0.2
 */
public val BackendInfo.name: String
    get() = name()

/**
 * As [BackendInfo.onlyOnRequest].
 *
 * @since 0.2
 */
public val BackendInfo.onlyOnRequest: Boolean
    get() = onlyOnRequest()

/**
 * As [BackendInfo.rank].
 *
 * @since 0.2
 */
public val BackendInfo.rank: Int
    get() = rank()

/**
 * As [BackendInfo.spiVersion].
 *
 * @since 0.2
 */
public val BackendInfo.spiVersion: Int
    get() = spiVersion()

/**
 * As [BackendInfo.type].
 *
 * @since 0.2
 */
public val BackendInfo.type: DeviceType
    get() = type()

/**
 * As [BackendInfo.version].
 *
 * @since 0.2
 */
public val BackendInfo.version: String
    get() = version()

/**
 * As [DriverError.call].
 *
 * @since 0.2
 */
public val DriverError.call: String
    get() = call()

/**
 * As [DriverError.code].
 *
 * @since 0.2
 */
public val DriverError.code: Int
    get() = code()

/**
 * As [DriverError.device].
 *
 * @since 0.2
 */
public val DriverError.device: String
    get() = device()

/**
 * As [DriverError.text].
 *
 * @since 0.2
 */
public val DriverError.text: String
    get() = text()

/**
 * As [SettingKey.choices].
 *
 * @since 0.2
 */
public val SettingKey.choices: List<String>
    get() = choices()

/**
 * As [SettingKey.defaultValue].
 *
 * @since 0.2
 */
public val SettingKey.defaultValue: String
    get() = defaultValue()

/**
 * As [SettingKey.hasEffect].
 *
 * @since 0.2
 */
public val SettingKey.hasEffect: Boolean
    get() = hasEffect()

/**
 * As [SettingKey.kind].
 *
 * @since 0.2
 */
public val SettingKey.kind: SettingKey.Kind
    get() = kind()

/**
 * As [SettingKey.maximum].
 *
 * @since 0.2
 */
public val SettingKey.maximum: Long
    get() = maximum()

/**
 * As [SettingKey.minimum].
 *
 * @since 0.2
 */
public val SettingKey.minimum: Long
    get() = minimum()

/**
 * As [SettingKey.name].
 *
 * @since 0.2
 */
public val SettingKey.name: String
    get() = name()

/**
 * As [SettingKey.withoutEffect].
 *
 * @since 0.2
 */
public val SettingKey.withoutEffect: SettingKey
    get() = withoutEffect()

/**
 * As [BackendEvent.backend].
 *
 * @since 0.2
 */
public val BackendEvent.backend: BackendInfo
    get() = backend()

/**
 * As [BackendEvent.description].
 *
 * @since 0.2
 */
public val BackendEvent.description: String
    get() = description()

/**
 * As [BackendEvent.kind].
 *
 * @since 0.2
 */
public val BackendEvent.kind: BackendEvent.Kind
    get() = kind()

/**
 * As [BackendEvent.predecessor], with null for empty.
 *
 * @since 0.2
 */
public val BackendEvent.predecessor: BackendInfo?
    get() = predecessor().orElse(null)

/**
 * As [BackendStatus.info], with null for empty.
 *
 * @since 0.2
 */
public val BackendStatus.info: BackendInfo?
    get() = info().orElse(null)

/**
 * As [BackendStatus.name].
 *
 * @since 0.2
 */
public val BackendStatus.name: String
    get() = name()

/**
 * As [BackendStatus.reason].
 *
 * @since 0.2
 */
public val BackendStatus.reason: String
    get() = reason()

/**
 * As [BackendStatus.source].
 *
 * @since 0.2
 */
public val BackendStatus.source: String
    get() = source()

/**
 * As [BackendStatus.state].
 *
 * @since 0.2
 */
public val BackendStatus.state: BackendState
    get() = state()

/**
 * As [Departure.backend].
 *
 * @since 0.2
 */
public val Departure.backend: BackendInfo
    get() = backend()

/**
 * As [Departure.description].
 *
 * @since 0.2
 */
public val Departure.description: String
    get() = description()

/**
 * As [Departure.phase].
 *
 * @since 0.2
 */
public val Departure.phase: Departure.Phase
    get() = phase()

/**
 * As [Departure.source].
 *
 * @since 0.2
 */
public val Departure.source: String
    get() = source()

/**
 * As [Departure.timeLeft], with null for empty.
 *
 * @since 0.2
 */
public val Departure.timeLeft: Duration?
    get() = timeLeft().orElse(null)?.toKotlinDuration()

/**
 * As [Drain.backend].
 *
 * @since 0.2
 */
public val Drain.backend: BackendInfo
    get() = backend()

/**
 * As [Drain.blockers].
 *
 * @since 0.2
 */
public val Drain.blockers: List<String>
    get() = blockers()

/**
 * As [Installation.status].
 *
 * @since 0.2
 */
public val Installation.status: BackendStatus
    get() = status()

/**
 * As [Accelport.assertions].
 *
 * @since 0.2
 */
public val Accelport.assertions: DeviceAssertions
    get() = assertions()

/**
 * As [Accelport.backends].
 *
 * @since 0.2
 */
public val Accelport.backends: List<BackendStatus>
    get() = backends()

/**
 * As [Accelport.currentDevice], with null for empty.
 *
 * @since 0.2
 */
public val Accelport.currentDevice: Device?
    get() = currentDevice().orElse(null)

/**
 * As [Accelport.departures].
 *
 * @since 0.2
 */
public val Accelport.departures: List<Departure>
    get() = departures()

/**
 * As [Accelport.devices].
 *
 * @since 0.2
 */
public val Accelport.devices: List<Device>
    get() = devices()

/**
 * As [Accelport.drains].
 *
 * @since 0.2
 */
public val Accelport.drains: List<Drain>
    get() = drains()

/**
 * As [Accelport.monitors].
 *
 * @since 0.2
 */
public val Accelport.monitors: List<DeviceMonitor>
    get() = monitors()

/**
 * As [Accelport.openHandles].
 *
 * @since 0.2
 */
public val Accelport.openHandles: List<OpenHandle>
    get() = openHandles()

/**
 * As [Accelport.settings].
 *
 * @since 0.2
 */
public val Accelport.settings: Settings
    get() = settings()

/**
 * As [DeviceAssertionException.report].
 *
 * @since 0.2
 */
public val DeviceAssertionException.report: AssertionReport
    get() = report()

/**
 * As [OpenHandle.bytes].
 *
 * @since 0.2
 */
public val OpenHandle.bytes: Long
    get() = bytes()

/**
 * As [OpenHandle.device].
 *
 * @since 0.2
 */
public val OpenHandle.device: DeviceId
    get() = device()

/**
 * As [OpenHandle.kind].
 *
 * @since 0.2
 */
public val OpenHandle.kind: String
    get() = kind()

/**
 * As [OpenHandle.site].
 *
 * @since 0.2
 */
public val OpenHandle.site: List<StackTraceElement>
    get() = site()
