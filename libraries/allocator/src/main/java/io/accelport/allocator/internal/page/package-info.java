/** Draws memory over time and maps of the segments as one offline HTML page. Not API. */
@NullMarked
package io.accelport.allocator.internal.page;

import org.jspecify.annotations.NullMarked;
