/** Asynchronous, ordered message pipes over TCP and Unix sockets. */
@NullMarked
package io.accelport.transport.pipe;

import org.jspecify.annotations.NullMarked;
