/** Collective operations among processes, on a vendor's library or over pipes. */
@NullMarked
package io.accelport.transport.collective;

import org.jspecify.annotations.NullMarked;
