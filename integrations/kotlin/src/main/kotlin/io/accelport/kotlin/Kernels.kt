package io.accelport.kotlin

import io.accelport.runtime.DeviceGraph
import io.accelport.runtime.DeviceStream
import io.accelport.runtime.Kernel
import io.accelport.runtime.KernelModule
import io.accelport.runtime.LaunchArguments
import io.accelport.runtime.MemoryPool
import io.accelport.runtime.plan.Plan
import io.accelport.spi.kernel.Gemm
import io.accelport.spi.kernel.LaunchShape

/**
 * Finds a kernel by name.
 *
 * @since 0.2
 */
public operator fun KernelModule.get(name: String): Kernel = kernel(name)

/**
 * Queues this kernel on [stream], with arguments as for [DeviceStream.launch].
 *
 * @since 0.2
 */
public operator fun Kernel.invoke(stream: DeviceStream, shape: LaunchShape, vararg arguments: Any?) {
    stream.launch(this, shape, *arguments)
}

/**
 * Queues this kernel on [stream] without making garbage.
 *
 * @since 0.2
 */
public operator fun Kernel.invoke(stream: DeviceStream, shape: LaunchShape, arguments: LaunchArguments) {
    stream.launch(this, shape, arguments)
}

/**
 * A shape along one axis: [blocks] blocks of [threads] threads each.
 *
 * @since 0.2
 */
public fun grid(blocks: Int, threads: Int = 1, sharedBytes: Int = 0): LaunchShape =
    LaunchShape.grid(blocks).withBlock(threads).withSharedBytes(sharedBytes)

/**
 * Describes the product of an [m] by [k] matrix and a [k] by [n] matrix.
 *
 * @since 0.2
 */
public fun gemm(m: Int, n: Int, k: Int, configure: Gemm.Builder.() -> Unit = {}): Gemm =
    Gemm.builder(m, n, k).apply(configure).build()

/**
 * Builds a plan whose steps have the stream as their receiver.
 *
 * @since 0.2
 */
public fun plan(steps: PlanScope.() -> Unit): Plan = Plan.builder().also { PlanScope(it).steps() }.build()

/**
 * The receiver of [plan].
 *
 * @since 0.2
 */
public class PlanScope internal constructor(private val builder: Plan.Builder) {
    /** As [Plan.Builder.step]. */
    public fun step(name: String, work: DeviceStream.() -> Unit) {
        builder.step(name, work)
    }

    /** As [Plan.Builder.alternative]. */
    public fun alternative(step: String, name: String, work: DeviceStream.() -> Unit) {
        builder.alternative(step, name, work)
    }
}

/**
 * As [DeviceStream.capture], with the stream as the receiver. A capture belongs to one thread, so [body] cannot
 * suspend.
 *
 * @since 0.2
 */
public fun DeviceStream.graph(pool: MemoryPool? = null, body: DeviceStream.() -> Unit): DeviceGraph =
    if (pool == null) capture(body) else capture(pool, body)

/**
 * Queues a replay of this graph on [stream].
 *
 * @since 0.2
 */
public operator fun DeviceGraph.invoke(stream: DeviceStream) {
    stream.launch(this)
}
