package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Event;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.InvertArguments;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Session;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.Kernels;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** What a failed kernel does to waits. The kernel is Java code that throws, so that no hardware is made to fault. */
final class LostDeviceRules {
    static final Chapter CHAPTER = Chapter.of(
            "Lost devices",
            new Rule(
                    "Z1",
                    "After a kernel has failed, every wait and poll throws `DeviceLostException`, and signals run",
                    LostDeviceRules::waitsThrow));

    private static final String KERNEL = "fail";
    private static final int WAYS_TO_WAIT = 5;

    /** A backend may run the kernel inside the launch, where nothing can release it. */
    private static final long LONGEST_HOLD_MILLIS = 200;

    private record Wait(String call, Runnable action) {}

    private LostDeviceRules() {}

    /** A plugin may remember what one call found, so each call gets a backend on which it is the first to look. */
    private static void waitsThrow(Rig rig) {
        if (!rig.capability(Kernels.class).forms(0).contains(KernelImage.Form.JAVA)) {
            throw Inapplicable.here("The suite loses a device only through a Java kernel, and the device runs none.");
        }
        lose(rig, rig.session(), 0);
        for (int first = 1; first < WAYS_TO_WAIT; first++) {
            Session session = rig.open();
            session.expectLoss();
            try {
                session.device(0).settle();
            } catch (DeviceLostException stillLost) {
                rig.note("The device stayed lost in a new backend, so only one call was the first to meet the fault.");
                return;
            }
            lose(rig, session, first);
        }
    }

    private static void lose(Rig rig, Session session, int first) {
        Bench device = session.device(0);
        StreamProvider streams = device.streams();
        Kernels kernels = session.capability(Kernels.class);
        CompletableFuture<Boolean> release = new CompletableFuture<>();
        long kernel = load(session, kernels, invocation -> {
            release.completeOnTimeout(true, LONGEST_HOLD_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
            throw new IllegalStateException("The conformance suite made this kernel fail.");
        });
        InvertArguments arguments = new InvertArguments(device.blank(64), 64);
        long stream = device.newStream();
        Event end = device.newEvent();
        List<Wait> waits = new ArrayList<>(List.of(
                new Wait("isIdle", () -> rig.pollUntil(() -> streams.isIdle(0, stream))),
                new Wait("synchronizeStream", () -> streams.synchronizeStream(0, stream)),
                new Wait("synchronizeDevice", () -> streams.synchronizeDevice(0))));
        BooleanSupplier signalled = () -> true;

        session.expectLoss();
        try {
            kernels.launch(0, stream, kernel, SelfTestKernel.ONE_BLOCK, arguments);
            end.record(stream);
            waits.add(new Wait("isFinished", () -> rig.pollUntil(end::isFinished)));
            waits.add(new Wait("synchronizeEvent", end::synchronize));
            signalled = OptionalCallRules.askForSignal(device, end);
        } catch (DeviceLostException reportedEarly) {
            // Any call may report the fault. The waits must report it all the same.
        } finally {
            release.complete(true);
        }

        Collections.rotate(waits, -first);
        for (String when : List.of(" after a failed kernel", " on a device that is known to be lost")) {
            waits.forEach(wait -> Expect.refusal(DeviceLostException.class, wait.call + when, wait.action));
        }
        rig.pollUntil(signalled);
        session.close();
    }

    private static long load(Session session, Kernels kernels, JavaKernel code) {
        long module = kernels.loadModule(0, KernelImage.ofJava(Map.of(KERNEL, code)));
        session.atEnd(() -> kernels.unloadModule(0, module));
        long kernel = kernels.findKernel(0, module, KERNEL);
        session.atEnd(() -> kernels.releaseKernel(0, kernel));
        return kernel;
    }
}
