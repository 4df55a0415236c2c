/** Messages with tensors, pipes between processes, and communicators. */
module io.accelport.transport {
    requires static org.jspecify;
    requires transitive io.accelport.runtime;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;
    requires org.slf4j;

    exports io.accelport.transport;
    exports io.accelport.transport.codec;
    exports io.accelport.transport.collective;
    exports io.accelport.transport.pipe;
}
