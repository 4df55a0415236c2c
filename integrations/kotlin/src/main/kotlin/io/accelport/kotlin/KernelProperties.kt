package io.accelport.kotlin

import io.accelport.runtime.Device
import io.accelport.runtime.Kernel
import io.accelport.runtime.KernelModule
import io.accelport.runtime.KernelStructure
import io.accelport.spi.kernel.JavaKernel
import io.accelport.spi.kernel.KernelArguments
import io.accelport.spi.kernel.KernelImage
import io.accelport.spi.kernel.KernelParameter
import io.accelport.spi.kernel.LaunchShape
import java.util.function.Consumer

/**
 * As [JavaKernel.Invocation.arguments].
 *
 * @since 0.2
 */
public val JavaKernel.Invocation.arguments: KernelArguments
    get() = arguments()

/**
 * As [JavaKernel.Invocation.shape].
 *
 * @since 0.2
 */
public val JavaKernel.Invocation.shape: LaunchShape
    get() = shape()

/**
 * As [KernelArguments.count].
 *
 * @since 0.2
 */
public val KernelArguments.count: Int
    get() = count()

/**
 * As [KernelArguments.failureListener], with null for empty.
 *
 * @since 0.2
 */
public val KernelArguments.failureListener: Consumer<String>?
    get() = failureListener().orElse(null)

/**
 * As [KernelArguments.Kind.bytes].
 *
 * @since 0.2
 */
public val KernelArguments.Kind.bytes: Int
    get() = bytes()

/**
 * As [KernelImage.binary].
 *
 * @since 0.2
 */
public val KernelImage.binary: ByteArray
    get() = binary()

/**
 * As [KernelImage.buildOptions].
 *
 * @since 0.2
 */
public val KernelImage.buildOptions: String
    get() = buildOptions()

/**
 * As [KernelImage.fileName].
 *
 * @since 0.2
 */
public val KernelImage.fileName: String
    get() = fileName()

/**
 * As [KernelImage.form].
 *
 * @since 0.2
 */
public val KernelImage.form: KernelImage.Form
    get() = form()

/**
 * As [KernelImage.javaKernels].
 *
 * @since 0.2
 */
public val KernelImage.javaKernels: Map<String, JavaKernel>
    get() = javaKernels()

/**
 * As [KernelImage.source].
 *
 * @since 0.2
 */
public val KernelImage.source: String
    get() = source()

/**
 * As [KernelImage.target], with null for empty.
 *
 * @since 0.2
 */
public val KernelImage.target: String?
    get() = target().orElse(null)

/**
 * As [KernelImage.variants].
 *
 * @since 0.2
 */
public val KernelImage.variants: List<KernelImage>
    get() = variants()

/**
 * As [KernelParameter.alignment].
 *
 * @since 0.2
 */
public val KernelParameter.alignment: Int
    get() = alignment()

/**
 * As [KernelParameter.kind], with null for empty.
 *
 * @since 0.2
 */
public val KernelParameter.kind: KernelArguments.Kind?
    get() = kind().orElse(null)

/**
 * As [KernelParameter.name].
 *
 * @since 0.2
 */
public val KernelParameter.name: String
    get() = name()

/**
 * As [KernelParameter.size].
 *
 * @since 0.2
 */
public val KernelParameter.size: Int
    get() = size()

/**
 * As [KernelParameter.typeName].
 *
 * @since 0.2
 */
public val KernelParameter.typeName: String
    get() = typeName()

/**
 * As [LaunchShape.blockX].
 *
 * @since 0.2
 */
public val LaunchShape.blockX: Int
    get() = blockX()

/**
 * As [LaunchShape.blockY].
 *
 * @since 0.2
 */
public val LaunchShape.blockY: Int
    get() = blockY()

/**
 * As [LaunchShape.blockZ].
 *
 * @since 0.2
 */
public val LaunchShape.blockZ: Int
    get() = blockZ()

/**
 * As [LaunchShape.clusters].
 *
 * @since 0.2
 */
public val LaunchShape.clusters: Int
    get() = clusters()

/**
 * As [LaunchShape.gridX].
 *
 * @since 0.2
 */
public val LaunchShape.gridX: Int
    get() = gridX()

/**
 * As [LaunchShape.gridY].
 *
 * @since 0.2
 */
public val LaunchShape.gridY: Int
    get() = gridY()

/**
 * As [LaunchShape.gridZ].
 *
 * @since 0.2
 */
public val LaunchShape.gridZ: Int
    get() = gridZ()

/**
 * As [LaunchShape.sharedBytes].
 *
 * @since 0.2
 */
public val LaunchShape.sharedBytes: Int
    get() = sharedBytes()

/**
 * As [Kernel.maxBlockThreads], with null for empty.
 *
 * @since 0.2
 */
public val Kernel.maxBlockThreads: Int?
    get() = maxBlockThreads().takeIf { it.isPresent }?.asInt

/**
 * As [Kernel.module].
 *
 * @since 0.2
 */
public val Kernel.module: KernelModule
    get() = module()

/**
 * As [Kernel.name].
 *
 * @since 0.2
 */
public val Kernel.name: String
    get() = name()

/**
 * As [Kernel.parameters], with null for empty.
 *
 * @since 0.2
 */
public val Kernel.parameters: List<KernelParameter>?
    get() = parameters().orElse(null)

/**
 * As [KernelModule.device].
 *
 * @since 0.2
 */
public val KernelModule.device: Device
    get() = device()

/**
 * As [KernelModule.form].
 *
 * @since 0.2
 */
public val KernelModule.form: KernelImage.Form
    get() = form()

/**
 * As [KernelStructure.alignment].
 *
 * @since 0.2
 */
public val KernelStructure.alignment: Int
    get() = alignment()

/**
 * As [KernelStructure.size].
 *
 * @since 0.2
 */
public val KernelStructure.size: Int
    get() = size()
