package io.accelport.conformance.mutants;

import io.accelport.spi.kernel.Graphs;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.LaunchShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;

/** Graphs that keep a capturing stream's calls, and make them again on the stream of each launch. */
final class TestGraphs implements Graphs {
    static final String WORK = "upload download copy fill launch gemm";

    private static final int ARGUMENTS = 4;

    private final Map<Long, List<Call>> capturing = new ConcurrentHashMap<>();
    private final Map<Long, List<Call>> live = new ConcurrentHashMap<>();
    private final AtomicLong lastHandle = new AtomicLong();

    /** How a launch's arguments are kept. */
    volatile UnaryOperator<KernelArguments> keep = Kept::of;

    /** Moves a kept call to the backend that serves now. */
    private final Map<Class<?>, Object> targets = new ConcurrentHashMap<>();

    private record Kept(long address, long bytes) implements KernelArguments {
        static Kept of(KernelArguments given) {
            return new Kept(given.bits(0), given.bits(1));
        }

        @Override
        public int count() {
            return 2;
        }

        @Override
        public Kind kind(int index) {
            return index == 0 ? Kind.ADDRESS : Kind.INT64;
        }

        @Override
        public long bits(int index) {
            return index == 0 ? address : bytes;
        }

        @Override
        public long extent(int index) {
            return index == 0 ? bytes : 0;
        }
    }

    /** Keeps one of the calls in {@link #WORK} if its stream is capturing, and otherwise makes it. */
    Object take(Call call) {
        List<Call> calls = capturing.get(call.number(1));
        if (calls == null) {
            return call.proceed();
        }
        boolean isLaunch = call.method().getName().equals("launch");
        calls.add(isLaunch ? call.with(ARGUMENTS, keep.apply((KernelArguments) call.arguments()[ARGUMENTS])) : call);
        return null;
    }

    <T> void servedBy(Class<T> type, T target) {
        targets.put(type, target);
    }

    boolean isCapturing() {
        return !capturing.isEmpty();
    }

    List<Call> callsOf(long handle) {
        Mutant.refuseIf(!live.containsKey(handle), "There is no such graph.");
        return live.get(handle);
    }

    private long add(List<Call> calls) {
        long handle = lastHandle.incrementAndGet();
        live.put(handle, new ArrayList<>(calls));
        return handle;
    }

    @Override
    public void beginCapture(int device, long stream) {
        capturing.put(stream, new ArrayList<>());
    }

    @Override
    public long endCapture(int device, long stream) {
        return add(capturing.remove(stream));
    }

    @Override
    public long instantiate(int device, long graph) {
        return add(callsOf(graph));
    }

    @Override
    public void launchGraph(int device, long stream, long executable) {
        for (Call call : callsOf(executable)) {
            Object target = targets.getOrDefault(call.method().getDeclaringClass(), call.target());
            new Call(target, call.method(), call.arguments(), call.sound(), call.generation())
                    .with(1, stream)
                    .proceed();
        }
    }

    @Override
    public void destroyExecutable(int device, long executable) {
        live.remove(executable);
    }

    @Override
    public void destroyGraph(int device, long graph) {
        live.remove(graph);
    }

    @Override
    public boolean canSetArguments() {
        return true;
    }

    @Override
    public long lastLaunch(int device, long stream) {
        return capturing.get(stream).size() - 1L;
    }

    @Override
    public void setArguments(
            int device, long executable, long node, long kernel, LaunchShape shape, KernelArguments arguments) {
        List<Call> calls = callsOf(executable);
        calls.set((int) node, calls.get((int) node).with(ARGUMENTS, keep.apply(arguments)));
    }
}
