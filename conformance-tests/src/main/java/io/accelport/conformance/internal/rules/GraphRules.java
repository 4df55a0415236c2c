package io.accelport.conformance.internal.rules;

import static io.accelport.conformance.internal.rules.SelfTestKernel.ONE_BLOCK;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Event;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.InvertArguments;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.spi.Handover;
import io.accelport.spi.HostRegion;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.Graphs;
import java.util.function.LongConsumer;

final class GraphRules {
    static final Chapter CHAPTER = Chapter.of(
            "Graphs",
            new Rule(
                    "Y1", "Captured work runs at each launch of its graph, in order, and not before", GraphRules::runs),
            new Rule("Y2", "A graph runs in the order of the stream that it is launched on", GraphRules::inOrder),
            new Rule("Y3", "A captured copy reads and writes pinned memory at each launch", GraphRules::pinned),
            new Rule("Y4", "A captured launch takes its arguments during the call", GraphRules::takesArguments),
            new Rule(
                    "Y5",
                    "`setArguments` changes one node, and leaves queued launches of the graph as they were",
                    GraphRules::setsArguments),
            new Rule(
                    "Y6",
                    "During a capture any thread can allocate, and queue, poll and wait for other streams' work",
                    GraphRules::othersWork),
            new Rule(
                    "Y7",
                    "A capture may be empty, and its stream can then work and capture a graph with another handle",
                    GraphRules::again),
            new Rule("Y8", "A captured matrix product runs at the graph's launch", GraphRules::product),
            new Rule("Y9", "A successor launches and destroys its predecessor's graph", GraphRules::handover));

    private static final int SIZE = 4096;

    private GraphRules() {}

    /** It asks for the capability at each call, since a handover replaces that. */
    private record Captured(Rig rig, long graph, long executable) {
        static Captured of(Rig rig, LongConsumer work) {
            graphs(rig);
            return on(rig, rig.device().newStream(), work);
        }

        static Captured on(Rig rig, long stream, LongConsumer work) {
            graphs(rig).beginCapture(0, stream);
            try {
                work.accept(stream);
            } catch (RuntimeException | Error e) {
                abandon(rig, stream, e);
                throw e;
            }
            long graph = graphs(rig).endCapture(0, stream);
            rig.session().atEnd(() -> graphs(rig).destroyGraph(0, graph));
            long executable = graphs(rig).instantiate(0, graph);
            rig.session().atEnd(() -> {
                rig.device().settle();
                graphs(rig).destroyExecutable(0, executable);
            });
            return new Captured(rig, graph, executable);
        }

        private static void abandon(Rig rig, long stream, Throwable failure) {
            try {
                graphs(rig).destroyGraph(0, graphs(rig).endCapture(0, stream));
            } catch (RuntimeException invalidated) {
                failure.addSuppressed(invalidated);
            }
        }

        void launch(long stream) {
            graphs(rig).launchGraph(0, stream, executable);
        }

        void launch() {
            launch(rig.device().defaultStream());
        }
    }

    private static Graphs graphs(Rig rig) {
        return rig.capability(Graphs.class);
    }

    private static void runs(Rig rig) {
        Bench device = rig.device();
        long source = device.blank(SIZE);
        long target = device.blank(SIZE);
        Captured move = Captured.of(rig, stream -> {
            device.copy(stream, source, target, SIZE);
            device.fill(stream, source, SIZE, (byte) 7);
        });
        device.expect("no work to run at its capture", source, Bytes.blank(SIZE));
        for (long stream : new long[] {device.newStream(), device.defaultStream()}) {
            byte[] bytes = Bytes.pattern(stream, SIZE);
            device.write(source, bytes);
            move.launch(stream);
            device.expect("each launch to copy before it fills", target, bytes);
            device.expect("each launch to fill", source, Bytes.filled(SIZE, (byte) 7));
        }
    }

    private static void inOrder(Rig rig) {
        graphs(rig);
        Bench device = rig.device();
        LateWrite late = new LateWrite(device);
        long middle = device.blank(LateWrite.SIZE);
        long witness = device.blank(LateWrite.SIZE);
        Captured copy = Captured.of(rig, stream -> device.copy(stream, late.target(), middle, LateWrite.SIZE));
        long stream = late.queue();
        copy.launch(stream);
        device.copy(stream, middle, witness, LateWrite.SIZE);
        device.expect("a graph to run between the copies around it", witness, late.news());
    }

    private static void pinned(Rig rig) {
        graphs(rig);
        Bench device = rig.device();
        HostRegion source = Bytes.put(PinnedRules.pinned(rig, SIZE), Bytes.blank(SIZE));
        HostRegion target = PinnedRules.pinned(rig, SIZE);
        long middle = device.blank(SIZE);
        Captured trip = Captured.of(rig, stream -> {
            device.upload(stream, source, middle);
            device.download(stream, middle, target);
        });
        for (int seed = 1; seed <= 2; seed++) {
            Bytes.put(source, Bytes.pattern(seed, SIZE));
            trip.launch();
            device.settle();
            Expect.bytes("a launch to copy what the host memory holds by then", Bytes.of(source), Bytes.of(target));
        }
    }

    private static void takesArguments(Rig rig) {
        graphs(rig);
        SelfTestKernel kernel = new SelfTestKernel(rig);
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(4, SIZE);
        long[] addresses = {device.holding(bytes), device.holding(bytes)};
        InvertArguments arguments = new InvertArguments(addresses[0], SIZE);
        Captured both = Captured.of(rig, stream -> {
            kernel.launch(stream, ONE_BLOCK, arguments);
            arguments.pointAt(addresses[1]);
            kernel.launch(stream, ONE_BLOCK, arguments);
        });
        both.launch();
        for (long address : addresses) {
            device.expect("each captured launch to keep the address that it was given", address, Bytes.inverted(bytes));
        }
    }

    private static void setsArguments(Rig rig) {
        if (!graphs(rig).canSetArguments()) {
            throw new Inapplicable("The plugin cannot change the arguments in a graph.");
        }
        SelfTestKernel kernel = new SelfTestKernel(rig);
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(5, SIZE);
        long[] addresses = {device.holding(bytes), device.holding(bytes), device.holding(bytes)};
        long[] nodes = new long[addresses.length];
        SlowStream slow = device.slowStream();
        Captured three = Captured.of(rig, stream -> {
            for (int i = 0; i < addresses.length; i++) {
                kernel.invert(stream, ONE_BLOCK, addresses[i], SIZE);
                nodes[i] = graphs(rig).lastLaunch(0, stream);
            }
        });
        three.launch(slow.delayed());
        graphs(rig)
                .setArguments(
                        0,
                        three.executable,
                        nodes[1],
                        kernel.handle,
                        ONE_BLOCK,
                        new InvertArguments(addresses[1], 100));
        three.launch(slow.handle());

        byte[] partly = Bytes.inverted(bytes);
        System.arraycopy(bytes, 0, partly, 0, 100);
        device.expect("the node to have its old count once, and then its new count", addresses[1], partly);
        device.expect("the node before to keep its arguments", addresses[0], bytes);
        device.expect("the node after to keep its arguments", addresses[2], bytes);
    }

    private static void othersWork(Rig rig) {
        graphs(rig);
        Bench device = rig.device();
        long target = device.blank(SIZE);
        long other = device.newStream();
        Runnable work = () -> {
            device.fill(other, device.allocate(SIZE), SIZE, (byte) 1);
            Event event = device.newEvent().record(other);
            rig.pollUntil(event::isFinished);
            event.synchronize();
            device.streams().synchronizeStream(0, other);
            Expect.that(device.streams().isIdle(0, other), "another stream to finish its work", "it is busy");
        };
        Captured fill = Captured.of(rig, stream -> {
            device.fill(stream, target, SIZE, (byte) 6);
            work.run();
            rig.onNewThread(() -> {
                long token = rig.session().guard().bind(0);
                try {
                    work.run();
                } finally {
                    rig.session().guard().restore(token);
                }
            });
        });
        fill.launch();
        device.expect("the capture to outlast other streams' work", target, Bytes.filled(SIZE, (byte) 6));
    }

    private static void again(Rig rig) {
        graphs(rig);
        Bench device = rig.device();
        long target = device.blank(SIZE);
        long stream = device.newStream();
        Captured empty = Captured.on(rig, stream, unused -> {});
        device.fill(stream, target, SIZE, (byte) 1);
        device.streams().synchronizeStream(0, stream);
        Captured fill = Captured.on(rig, stream, on -> device.fill(on, target, SIZE, (byte) 2));
        Expect.that(
                empty.graph != fill.graph && empty.executable != fill.executable,
                "two live graphs to have different handles",
                "they share a handle");
        empty.launch(stream);
        device.expect("only the work between the captures to have run", target, Bytes.filled(SIZE, (byte) 1));
        fill.launch(stream);
        device.expect("the second graph to run", target, Bytes.filled(SIZE, (byte) 2));
    }

    private static void product(Rig rig) {
        graphs(rig);
        Bench device = rig.device();
        // A product that adds to its result shows how often it ran.
        Gemm gemm = Gemm.builder(5, 3, 4).beta(1).build();
        MatrixRules.Queue queue = MatrixRules.Queue.on(rig, device.newStream());
        ProductCase product = new ProductCase(gemm, -1, 1);
        long[] at = queue.place(product);
        try {
            Captured.on(rig, queue.stream(), stream -> queue.multiply(gemm, at)).launch();
        } catch (UnsupportedFeatureException refused) {
            throw new Inapplicable("The plugin cannot capture a product: " + refused.getMessage());
        }
        product.expectResult(device, at[2]);
    }

    private static void handover(Rig rig) {
        rig.capability(Handover.class);
        long target = rig.device().blank(SIZE);
        Captured fill = Captured.of(rig, stream -> rig.device().fill(stream, target, SIZE, (byte) 9));
        HandoverRules.handOver(rig);
        fill.launch();
        rig.device().expect("the successor to launch the graph", target, Bytes.filled(SIZE, (byte) 9));
    }
}
