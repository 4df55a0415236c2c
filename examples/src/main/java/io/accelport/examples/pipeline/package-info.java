/** Uploading, computing and downloading at the same time. */
@NullMarked
package io.accelport.examples.pipeline;

import org.jspecify.annotations.NullMarked;
