/** What Accelport's own modules share: raw memory, threads and clean-up. It is not API, and may change in any release. */
@NullMarked
package io.accelport.spi.internal;

import org.jspecify.annotations.NullMarked;
