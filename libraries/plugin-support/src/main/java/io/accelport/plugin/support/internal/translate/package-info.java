/**
 * Prepares kernel source for NVRTC and hiprtc. Portable source needs a prelude of device functions and a rewrite of a few
 * tokens. Every token stays on its line, so the compiler's messages point into the user's file.
 */
@NullMarked
package io.accelport.plugin.support.internal.translate;

import org.jspecify.annotations.NullMarked;
