/** Keeps compiled kernels on disk. */
@NullMarked
package io.accelport.runtime.internal.build;

import org.jspecify.annotations.NullMarked;
