package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.JvmSignals;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.Session;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.Capability;
import io.accelport.spi.Handover;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.Graphs;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LibraryHandles;
import io.accelport.spi.memory.IpcMemory;
import io.accelport.spi.memory.PeerAccess;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import java.util.List;
import java.util.Optional;

final class LifeCycleRules {
    static final Chapter CHAPTER = Chapter.of(
            "Life cycle",
            new Rule(
                    "L1",
                    "A provider describes itself the same way each time, for an SPI version that exists",
                    LifeCycleRules::info),
            new Rule("L2", "An open backend has a device and names its driver", LifeCycleRules::opens),
            new Rule(
                    "L3",
                    "The capability lookup gives the same answer each time, and nothing for a type it does not know",
                    LifeCycleRules::capabilities),
            new Rule("L4", "Closing a backend twice is harmless", LifeCycleRules::closesTwice),
            new Rule(
                    "L5",
                    "Two backends of a provider can be open at once, and closing either leaves the other working",
                    LifeCycleRules::twoAtOnce),
            new Rule("L6", "A provider opens again after its last backend has closed", LifeCycleRules::opensAgain),
            new Rule(
                    "L7",
                    "Opening a backend, using a device and building a kernel leave the JVM's signal handlers in place",
                    LifeCycleRules::leavesSignals));

    private static final List<Class<? extends Capability>> CAPABILITIES = List.of(
            PinnedMemory.class,
            VirtualMemory.class,
            PeerAccess.class,
            IpcMemory.class,
            Handover.class,
            Kernels.class,
            AssertionMemory.class,
            LibraryHandles.class,
            Graphs.class,
            Collectives.class);

    private interface Unheard extends Capability {}

    private LifeCycleRules() {}

    private static void info(Rig rig) {
        BackendInfo info = rig.provider().info();
        Expect.that(info != null, "a description", "info returned null");
        Expect.that(
                info.spiVersion() >= 1 && info.spiVersion() <= BackendProvider.SPI_VERSION,
                "an SPI version from 1 to " + BackendProvider.SPI_VERSION,
                "it is " + info.spiVersion());
        Expect.that(!info.name().isBlank() && !info.version().isBlank(), "a name and a version", "it is " + info);
        rig.session();
        Expect.same("the description", info, rig.provider().info());
    }

    private static void opens(Rig rig) {
        String driver = rig.session().backend().driver();
        Expect.that(driver != null && !driver.isBlank(), "a name for the driver", "it is '" + driver + "'");
    }

    private static void capabilities(Rig rig) {
        Backend backend = rig.session().backend();
        Expect.that(backend.capability(Unheard.class).isEmpty(), "nothing for an unknown type", "there was an answer");
        List<String> before = present(backend);
        rig.device().expectWorking("between two lookups");
        Expect.same("the list of capabilities", before, present(backend));
    }

    private static List<String> present(Backend backend) {
        return CAPABILITIES.stream()
                .filter(type -> {
                    Optional<?> answer = backend.capability(type);
                    Expect.that(
                            answer.map(type::isInstance).orElse(true),
                            "a " + type.getSimpleName(),
                            "the lookup gave " + answer);
                    return answer.isPresent();
                })
                .map(Class::getSimpleName)
                .toList();
    }

    private static void closesTwice(Rig rig) {
        // A second close that drops a second reference to the driver shows only in another backend.
        expectToSurvive(rig.open(), "after another backend was closed twice", () -> {
            Session other = rig.open();
            other.device(0).expectWorking("before it is closed");
            other.close();
            other.backend().close();
        });
    }

    private static void twoAtOnce(Rig rig) {
        Session older = rig.open();
        older.device(0).expectWorking("in the first backend");
        Session middle = rig.open();
        expectToSurvive(middle, "after an older backend was closed", older::close);
        Session newer = rig.open();
        newer.device(0).expectWorking("in the third backend");
        expectToSurvive(middle, "after a newer backend was closed", newer::close);
    }

    private static void expectToSurvive(Session session, String when, Runnable event) {
        Bench device = session.device(0);
        byte[] bytes = Bytes.pattern(1, 4096);
        long address = device.holding(bytes);
        event.run();
        device.expect("memory to keep its bytes " + when, address, bytes);
        device.expectWorking(when);
    }

    private static void leavesSignals(Rig rig) {
        // LLVM's handler takes itself out at the first safepoint that it catches, so each step is looked at by itself.
        rig.session();
        expectJvmsHandlers("after open");
        Bench device = rig.device();
        device.newStream();
        device.expectWorking("before the signal handlers are looked at");
        expectJvmsHandlers("after the first use of a device");
        if (SelfTestKernel.isShipped(rig)) {
            new SelfTestKernel(rig).invert(device.defaultStream(), SelfTestKernel.ONE_BLOCK, device.blank(8), 8);
            device.settle();
            expectJvmsHandlers("after a kernel was built and run");
        }
    }

    private static void expectJvmsHandlers(String when) {
        String report = JvmSignals.report()
                .orElseThrow(() -> Inapplicable.here("This JVM does not report its signal handlers."));
        JvmSignals.replacedIn(report).ifPresent(replaced -> {
            throw new Violation(
                    "the JVM's own signal handlers " + when,
                    replaced + ". Make the call that installs it through plugin-support's SignalGuard");
        });
    }

    private static void opensAgain(Rig rig) {
        for (int round = 1; round <= 3; round++) {
            Session session = rig.open();
            session.device(0).expectWorking("after open number " + round);
            session.close();
        }
    }
}
