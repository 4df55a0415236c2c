package io.accelport.kotlin.transport

import io.accelport.runtime.Device
import io.accelport.runtime.DeviceSlice
import io.accelport.spi.ElementType
import io.accelport.transport.Chunk
import io.accelport.transport.ChunkedMessage
import io.accelport.transport.Limits
import io.accelport.transport.Message
import io.accelport.transport.OutgoingMessage
import io.accelport.transport.SparseTensor
import io.accelport.transport.Tensor
import io.accelport.transport.TransportException
import io.accelport.transport.collective.Communicator
import io.accelport.transport.pipe.Listener
import io.accelport.transport.pipe.Pipe
import java.net.SocketAddress
import java.nio.ByteBuffer
import javax.net.ssl.SSLSession

/**
 * As [Chunk.offset].
 *
 * @since 0.2
 */
public val Chunk.offset: Long
    get() = offset()

/**
 * As [Chunk.size].
 *
 * @since 0.2
 */
public val Chunk.size: Int
    get() = size()

/**
 * As [Chunk.tensor].
 *
 * @since 0.2
 */
public val Chunk.tensor: Int
    get() = tensor()

/**
 * As [ChunkedMessage.chunkCount].
 *
 * @since 0.2
 */
public val ChunkedMessage.chunkCount: Long
    get() = chunkCount()

/**
 * As [Limits.descriptorBytes].
 *
 * @since 0.2
 */
public val Limits.descriptorBytes: Int
    get() = descriptorBytes()

/**
 * As [Limits.tensorBytes].
 *
 * @since 0.2
 */
public val Limits.tensorBytes: Long
    get() = tensorBytes()

/**
 * As [Limits.tensors].
 *
 * @since 0.2
 */
public val Limits.tensors: Int
    get() = tensors()

/**
 * As [Message.id].
 *
 * @since 0.2
 */
public val Message.id: Long
    get() = id()

/**
 * As [Message.metadata].
 *
 * @since 0.2
 */
public val Message.metadata: Map<String, String>
    get() = metadata()

/**
 * As [Message.payload].
 *
 * @since 0.2
 */
public val Message.payload: ByteBuffer
    get() = payload()

/**
 * As [Message.sparseTensors].
 *
 * @since 0.2
 */
public val Message.sparseTensors: List<SparseTensor>
    get() = sparseTensors()

/**
 * As [Message.tensors].
 *
 * @since 0.2
 */
public val Message.tensors: List<Tensor>
    get() = tensors()

/**
 * As [Message.type].
 *
 * @since 0.2
 */
public val Message.type: String
    get() = type()

/**
 * As [OutgoingMessage.descriptor].
 *
 * @since 0.2
 */
public val OutgoingMessage.descriptor: ByteBuffer
    get() = descriptor()

/**
 * As [SparseTensor.format].
 *
 * @since 0.2
 */
public val SparseTensor.format: SparseTensor.Format
    get() = format()

/**
 * As [SparseTensor.indices].
 *
 * @since 0.2
 */
public val SparseTensor.indices: Tensor
    get() = indices()

/**
 * As [SparseTensor.parts].
 *
 * @since 0.2
 */
public val SparseTensor.parts: List<Tensor>
    get() = parts()

/**
 * As [SparseTensor.rowOffsets], with null for empty.
 *
 * @since 0.2
 */
public val SparseTensor.rowOffsets: Tensor?
    get() = rowOffsets().orElse(null)

/**
 * As [SparseTensor.shape].
 *
 * @since 0.2
 */
public val SparseTensor.shape: LongArray
    get() = shape()

/**
 * As [SparseTensor.values].
 *
 * @since 0.2
 */
public val SparseTensor.values: Tensor
    get() = values()

/**
 * As [Tensor.data].
 *
 * @since 0.2
 */
public val Tensor.data: DeviceSlice
    get() = data()

/**
 * As [Tensor.device].
 *
 * @since 0.2
 */
public val Tensor.device: Device
    get() = device()

/**
 * As [Tensor.elementType].
 *
 * @since 0.2
 */
public val Tensor.elementType: ElementType
    get() = elementType()

/**
 * As [Tensor.firstElementOffset].
 *
 * @since 0.2
 */
public val Tensor.firstElementOffset: Long
    get() = firstElementOffset()

/**
 * As [Tensor.shape].
 *
 * @since 0.2
 */
public val Tensor.shape: LongArray
    get() = shape()

/**
 * As [Tensor.strides].
 *
 * @since 0.2
 */
public val Tensor.strides: LongArray
    get() = strides()

/**
 * As [TransportException.reason].
 *
 * @since 0.2
 */
public val TransportException.reason: TransportException.Reason
    get() = reason()

/**
 * As [Communicator.rank].
 *
 * @since 0.2
 */
public val Communicator.rank: Int
    get() = rank()

/**
 * As [Communicator.usesVendorLibrary].
 *
 * @since 0.2
 */
public val Communicator.usesVendorLibrary: Boolean
    get() = usesVendorLibrary()

/**
 * As [Communicator.worldSize].
 *
 * @since 0.2
 */
public val Communicator.worldSize: Int
    get() = worldSize()

/**
 * As [Listener.address].
 *
 * @since 0.2
 */
public val Listener.address: SocketAddress
    get() = address()

/**
 * As [Pipe.peer].
 *
 * @since 0.2
 */
public val Pipe.peer: SocketAddress
    get() = peer()

/**
 * As [Pipe.tlsSession], with null for empty.
 *
 * @since 0.2
 */
public val Pipe.tlsSession: SSLSession?
    get() = tlsSession().orElse(null)

/**
 * As [Pipe.usesRing].
 *
 * @since 0.2
 */
public val Pipe.usesRing: Boolean
    get() = usesRing()
