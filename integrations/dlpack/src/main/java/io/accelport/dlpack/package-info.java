/**
 * DLPack, the C structure by which array libraries in one process lend each other memory. {@link
 * io.accelport.dlpack.TensorExport} makes one, and {@link io.accelport.dlpack.ManagedTensor} owns one.
 */
@NullMarked
package io.accelport.dlpack;

import org.jspecify.annotations.NullMarked;
