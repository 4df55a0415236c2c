package io.accelport.kotlin

import io.accelport.runtime.AssertionFailure
import io.accelport.runtime.AssertionReport
import io.accelport.runtime.Device
import io.accelport.runtime.DeviceAssertions
import io.accelport.runtime.DeviceGraph
import io.accelport.runtime.GemmImplementation
import io.accelport.runtime.LaunchRecord
import io.accelport.runtime.Timeline
import io.accelport.runtime.plan.StepTime
import io.accelport.spi.DeviceId
import io.accelport.spi.ElementType
import io.accelport.spi.kernel.Gemm
import kotlin.time.Duration
import kotlin.time.toKotlinDuration

/**
 * As [Gemm.a].
 *
 * @since 0.2
 */
public val Gemm.a: Gemm.Operand
    get() = a()

/**
 * As [Gemm.alpha].
 *
 * @since 0.2
 */
public val Gemm.alpha: Float
    get() = alpha()

/**
 * As [Gemm.b].
 *
 * @since 0.2
 */
public val Gemm.b: Gemm.Operand
    get() = b()

/**
 * As [Gemm.batchCount].
 *
 * @since 0.2
 */
public val Gemm.batchCount: Int
    get() = batchCount()

/**
 * As [Gemm.beta].
 *
 * @since 0.2
 */
public val Gemm.beta: Float
    get() = beta()

/**
 * As [Gemm.c].
 *
 * @since 0.2
 */
public val Gemm.c: Gemm.Operand
    get() = c()

/**
 * As [Gemm.k].
 *
 * @since 0.2
 */
public val Gemm.k: Int
    get() = k()

/**
 * As [Gemm.m].
 *
 * @since 0.2
 */
public val Gemm.m: Int
    get() = m()

/**
 * As [Gemm.n].
 *
 * @since 0.2
 */
public val Gemm.n: Int
    get() = n()

/**
 * As [Gemm.type].
 *
 * @since 0.2
 */
public val Gemm.type: ElementType
    get() = type()

/**
 * As [Gemm.Operand.bytes].
 *
 * @since 0.2
 */
public val Gemm.Operand.bytes: Long
    get() = bytes()

/**
 * As [Gemm.Operand.columns].
 *
 * @since 0.2
 */
public val Gemm.Operand.columns: Int
    get() = columns()

/**
 * As [Gemm.Operand.leadingDimension].
 *
 * @since 0.2
 */
public val Gemm.Operand.leadingDimension: Int
    get() = leadingDimension()

/**
 * As [Gemm.Operand.rows].
 *
 * @since 0.2
 */
public val Gemm.Operand.rows: Int
    get() = rows()

/**
 * As [Gemm.Operand.stride].
 *
 * @since 0.2
 */
public val Gemm.Operand.stride: Long
    get() = stride()

/**
 * As [AssertionFailure.block].
 *
 * @since 0.2
 */
public val AssertionFailure.block: List<Int>
    get() = block()

/**
 * As [AssertionFailure.device].
 *
 * @since 0.2
 */
public val AssertionFailure.device: DeviceId
    get() = device()

/**
 * As [AssertionFailure.file].
 *
 * @since 0.2
 */
public val AssertionFailure.file: String
    get() = file()

/**
 * As [AssertionFailure.function].
 *
 * @since 0.2
 */
public val AssertionFailure.function: String
    get() = function()

/**
 * As [AssertionFailure.launch], with null for empty.
 *
 * @since 0.2
 */
public val AssertionFailure.launch: LaunchRecord?
    get() = launch().orElse(null)

/**
 * As [AssertionFailure.line].
 *
 * @since 0.2
 */
public val AssertionFailure.line: Int
    get() = line()

/**
 * As [AssertionFailure.message].
 *
 * @since 0.2
 */
public val AssertionFailure.message: String
    get() = message()

/**
 * As [AssertionFailure.thread].
 *
 * @since 0.2
 */
public val AssertionFailure.thread: List<Int>
    get() = thread()

/**
 * As [AssertionReport.droppedFailures].
 *
 * @since 0.2
 */
public val AssertionReport.droppedFailures: Long
    get() = droppedFailures()

/**
 * As [AssertionReport.failures].
 *
 * @since 0.2
 */
public val AssertionReport.failures: List<AssertionFailure>
    get() = failures()

/**
 * As [AssertionReport.launches].
 *
 * @since 0.2
 */
public val AssertionReport.launches: List<LaunchRecord>
    get() = launches()

/**
 * As [DeviceAssertions.hasFailed].
 *
 * @since 0.2
 */
public val DeviceAssertions.hasFailed: Boolean
    get() = hasFailed()

/**
 * As [DeviceGraph.device].
 *
 * @since 0.2
 */
public val DeviceGraph.device: Device
    get() = device()

/**
 * As [GemmImplementation.name].
 *
 * @since 0.2
 */
public val GemmImplementation.name: String
    get() = name()

/**
 * As [GemmImplementation.reason], with null for empty.
 *
 * @since 0.2
 */
public val GemmImplementation.reason: String?
    get() = reason().orElse(null)

/**
 * As [LaunchRecord.device].
 *
 * @since 0.2
 */
public val LaunchRecord.device: DeviceId
    get() = device()

/**
 * As [LaunchRecord.generation].
 *
 * @since 0.2
 */
public val LaunchRecord.generation: Long
    get() = generation()

/**
 * As [LaunchRecord.kernel].
 *
 * @since 0.2
 */
public val LaunchRecord.kernel: String
    get() = kernel()

/**
 * As [LaunchRecord.site].
 *
 * @since 0.2
 */
public val LaunchRecord.site: StackTraceElement
    get() = site()

/**
 * As [LaunchRecord.stack].
 *
 * @since 0.2
 */
public val LaunchRecord.stack: List<StackTraceElement>
    get() = stack()

/**
 * As [LaunchRecord.stream].
 *
 * @since 0.2
 */
public val LaunchRecord.stream: Long
    get() = stream()

/**
 * As [Timeline.dropped].
 *
 * @since 0.2
 */
public val Timeline.dropped: Long
    get() = dropped()

/**
 * As [StepTime.alternative].
 *
 * @since 0.2
 */
public val StepTime.alternative: String
    get() = alternative()

/**
 * As [StepTime.step].
 *
 * @since 0.2
 */
public val StepTime.step: String
    get() = step()

/**
 * As [StepTime.time].
 *
 * @since 0.2
 */
public val StepTime.time: Duration
    get() = time().toKotlinDuration()
