package io.accelport.system.transport;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import io.accelport.transport.Tensor;
import io.accelport.transport.collective.Communicator;
import io.accelport.transport.collective.Rendezvous;
import java.nio.file.Path;
import java.util.Arrays;

/** One of three ranks. It uses only the released API, so it runs on the released jars as well as on today's. */
final class ReleasedRank {
    private ReleasedRank() {}

    /** Takes the rendezvous folder and the rank. */
    public static void main(String[] args) {
        int rank = Integer.parseInt(args[1]);
        try (Accelport port = Accelport.open();
                Communicator ranks = Communicator.join(
                        port, port.device("host:0"), "mixed", 3, rank, Rendezvous.inFolder(Path.of(args[0])));
                DeviceBuffer buffer = port.device("host:0").defaultStream().allocate(8)) {
            DeviceStream stream = buffer.device().defaultStream();
            int[] values = {1 << rank, rank};
            stream.copy(values, buffer);
            Tensor first = Tensor.of(buffer.slice(0, 4), ElementType.INT32, 1);
            ranks.allReduce(stream, first, first, Reduction.SUM);
            ranks.broadcast(stream, Tensor.of(buffer.slice(4, 4), ElementType.INT32, 1), 2);
            ranks.barrier(stream);
            stream.copy(buffer, values);
            System.out.println("result " + Arrays.toString(values));
        }
    }
}
