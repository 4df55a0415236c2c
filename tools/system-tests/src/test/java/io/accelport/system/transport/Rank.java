package io.accelport.system.transport;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.AccelportException;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import io.accelport.transport.Tensor;
import io.accelport.transport.collective.Communicator;
import io.accelport.transport.collective.Rendezvous;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** One of four processes. It prints what each collective gives it in each group, and then the last rank dies. */
final class Rank {
    static final int WORLD = 4;
    static final int COUNT = 12;
    static final List<String> GROUPS = List.of("host", "cuda", "hip", "bang", "npu", "mixed");
    static final List<Reduction> REDUCTIONS = List.of(Reduction.SUM, Reduction.PRODUCT, Reduction.MAX, Reduction.MIN);

    private final Communicator ranks;
    private final DeviceStream stream;
    private final String group;

    private Rank(Communicator ranks, Device device, String group) {
        this.ranks = ranks;
        this.stream = device.defaultStream();
        this.group = group;
    }

    static int[] valuesOf(int rank) {
        return new Random(rank).ints(COUNT, -100, 100).toArray();
    }

    public static void main(String[] args) throws Exception {
        int rank = Integer.parseInt(args[0]);
        try (Accelport port = Accelport.open()) {
            List<Rank> all = new ArrayList<>();
            for (String group : GROUPS) {
                String type = group.equals("mixed") ? Drivers.TYPES.get(rank) : group;
                Device device = port.device(type + ":" + (type.equals("host") ? 0 : rank));
                Rendezvous rendezvous = Rendezvous.inFolder(Path.of(args[1]));
                try (Communicator ranks = Communicator.join(port, device, group, WORLD, rank, rendezvous)) {
                    new Rank(ranks, device, group).runEach();
                }
                all.add(new Rank(Communicator.join(port, device, group, WORLD, rank, rendezvous), device, group));
            }
            System.out.println("ready");
            if (rank == WORLD - 1) {
                System.in.read();
            }
            all.forEach(Rank::outlive);
            System.out.println("open " + port.openHandles());
        }
    }

    private void runEach() {
        int rank = ranks.rank();
        System.out.println("= " + group + " library " + ranks.usesVendorLibrary());
        try (DeviceBuffer in = stream.allocate(4 * COUNT);
                DeviceBuffer out = stream.allocate(4 * COUNT * WORLD)) {
            Tensor own = ints(in, COUNT);
            Tensor same = ints(out, COUNT);
            stream.copy(valuesOf(rank), in);
            for (Reduction reduction : REDUCTIONS) {
                ranks.allReduce(stream, own, same, reduction);
                print("allReduce " + reduction, same);
            }
            ranks.allGather(stream, own, ints(out, COUNT * WORLD));
            print("allGather", ints(out, COUNT * WORLD));
            ranks.reduceScatter(stream, own, ints(out, COUNT / WORLD), Reduction.SUM);
            print("reduceScatter", ints(out, COUNT / WORLD));
            for (int turn = 0; turn < 2; turn++) {
                if (turn == rank % 2) {
                    ranks.send(stream, own, (rank + 1) % WORLD);
                } else {
                    ranks.receive(stream, same, (rank + WORLD - 1) % WORLD);
                }
            }
            print("receive", same);
            ranks.exchange(stream, all -> {
                for (int step = 1; step < WORLD; step++) {
                    all.send(own, (rank + step) % WORLD);
                }
                for (int step = 1; step < WORLD; step++) {
                    DeviceSlice part = out.slice(4L * COUNT * (step - 1), 4L * COUNT);
                    all.receive(Tensor.of(part, ElementType.INT32, COUNT), (rank + step) % WORLD);
                }
            });
            print("exchange", ints(out, COUNT * (WORLD - 1)));
            ranks.broadcast(stream, own, 2);
            print("broadcast", own);
            ranks.barrier(stream);
        }
    }

    private void outlive() {
        try (ranks;
                DeviceBuffer buffer = stream.allocate(4 * COUNT)) {
            ranks.allReduce(stream, ints(buffer, COUNT), ints(buffer, COUNT), Reduction.SUM);
            ranks.await(stream);
        } catch (AccelportException e) {
            System.out.println("failed " + group + ": " + e.getMessage());
        }
    }

    private static Tensor ints(DeviceBuffer buffer, int count) {
        return Tensor.of(buffer.slice(0, 4L * count), ElementType.INT32, count);
    }

    private void print(String what, Tensor tensor) {
        int[] values = new int[(int) tensor.shape()[0]];
        stream.copy(tensor.data(), values);
        System.out.println("= " + group + " " + what + " " + Arrays.toString(values));
    }
}
