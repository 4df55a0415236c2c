/** What a timeline keeps, and its file. Nothing here calls a driver. */
@NullMarked
package io.accelport.runtime.internal.timeline;

import org.jspecify.annotations.NullMarked;
