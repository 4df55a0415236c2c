/** The stream-ordered caching allocator of one device. Not API. */
@NullMarked
package io.accelport.allocator.internal.cache;

import org.jspecify.annotations.NullMarked;
