/** A server whose backend is replaced again and again while it serves. */
@NullMarked
package io.accelport.examples.hotswap;

import org.jspecify.annotations.NullMarked;
