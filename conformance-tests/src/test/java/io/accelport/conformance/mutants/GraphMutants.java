package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;
import static io.accelport.conformance.mutants.Mutant.refuseIf;

import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Faults of captures and graphs. */
final class GraphMutants {
    static final List<Mutant> ALL = List.of(
            mutant(
                    "Y1",
                    "a fill that also runs at its capture",
                    "no work to run",
                    faults -> faults.before("fill", Call::jumpTheQueue)),
            new Mutant(
                    "Y1",
                    "a graph whose nodes are in no order",
                    "copy before it fills",
                    plugin -> plugin.faults.before(
                            "instantiate", call -> Collections.reverse(plugin.graphs.callsOf(call.number(1))))),
            mutant("Y1", "a graph that runs only once", "copy before it fills", faults -> {
                Set<Long> launched = ConcurrentHashMap.newKeySet();
                faults.replace("launchGraph", call -> launched.add(call.number(2)) ? call.proceed() : null);
            }),
            mutant(
                    "Y2",
                    "a graph that ignores its stream",
                    "between the copies",
                    faults -> faults.replace("launchGraph", Call::jumpTheQueue)),
            new Mutant(
                    "Y3",
                    "an upload that is staged at its capture",
                    "holds by then",
                    plugin -> plugin.faults.replace(
                            "upload", call -> (plugin.graphs.isCapturing() ? staged(call) : call).proceed())),
            new Mutant(
                    "Y4",
                    "a node that points at its caller's arguments",
                    "keep the address",
                    plugin -> plugin.graphs.keep = arguments -> arguments),
            mutant("Y5", "new arguments that are dropped", "its new count", faults -> faults.ignore("setArguments")),
            mutant(
                    "Y5",
                    "the first node taken for the last",
                    "its new count",
                    faults -> faults.replace("lastLaunch", call -> 0L)),
            mutant(
                    "Y5",
                    "new arguments that reach queued launches",
                    "its old count",
                    faults -> Backlog.keep(faults, "launchGraph", Backlog.WAITS, false)),
            new Mutant(
                    "Y6",
                    "a capture in global mode",
                    "while capturing",
                    plugin -> plugin.faults.before(
                            "allocate",
                            call -> refuseIf(plugin.graphs.isCapturing(), "Not permitted while capturing."))),
            mutant(
                    "Y7",
                    "one executable for all graphs",
                    "different handles",
                    faults -> faults.replace("instantiate", call -> 1L)),
            mutant(
                    "Y8",
                    "a product that also runs at its capture",
                    "product",
                    faults -> faults.before("gemm", Call::jumpTheQueue)),
            mutant(
                    "Y9",
                    "graphs that only their own backend knows",
                    "no such graph",
                    faults -> faults.before(
                            "launchGraph", call -> refuseIf(call.generation() > 0, "There is no such graph."))));

    private GraphMutants() {}

    private static Call staged(Call upload) {
        byte[] bytes = Bytes.of(upload.region(2));
        return upload.with(2, Bytes.put(HostRegion.of(ByteBuffer.allocateDirect(bytes.length)), bytes));
    }
}
