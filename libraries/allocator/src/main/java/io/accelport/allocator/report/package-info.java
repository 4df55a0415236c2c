/** Saves memory snapshots for PyTorch's viewer, or as a page for a browser. */
@NullMarked
package io.accelport.allocator.report;

import org.jspecify.annotations.NullMarked;
