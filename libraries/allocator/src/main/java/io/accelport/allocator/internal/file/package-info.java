/** Writes PyTorch's snapshot format, and writes files whole. Not API. */
@NullMarked
package io.accelport.allocator.internal.file;

import org.jspecify.annotations.NullMarked;
