/** Writes PyTorch's snapshot format, and writes files whole. Not API. */
@NullMarked
package io.accelport.allocator.report.file;

import org.jspecify.annotations.NullMarked;
