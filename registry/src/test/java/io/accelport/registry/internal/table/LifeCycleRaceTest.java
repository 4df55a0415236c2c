package io.accelport.registry.internal.table;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.Consumer;
import org.jetbrains.lincheck.Lincheck;
import org.jetbrains.lincheck.LincheckSettings;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lincheck runs two threads through many interleavings, and {@link Bookkeeper} fails on any breach of the life cycle. */
@Tag("slow")
class LifeCycleRaceTest {
    private static final int INTERLEAVINGS = Integer.getInteger("accelport.interleavings", 100);

    /**
     * By default Lincheck takes the walk over the call counter's stripes for a spin, and switches threads in it, which hides
     * every race with what follows. Only its internal entry point takes these settings.
     */
    private static final LincheckSettings LONG_LOOPS = new LincheckSettings(false, 40, 1000, 50);

    static {
        // The model checker would explore the logger too.
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");
    }

    private static void race(Consumer<Bookkeeper> left, Consumer<Bookkeeper> right) {
        race(books -> {}, left, right, books -> {});
    }

    private static void race(
            Consumer<Bookkeeper> before,
            Consumer<Bookkeeper> left,
            Consumer<Bookkeeper> right,
            Consumer<Bookkeeper> after) {
        Runnable scenario = () -> {
            Bookkeeper books = new Bookkeeper();
            before.accept(books);
            Thread other = new Thread(() -> books.run(right));
            other.start();
            books.run(left);
            try {
                other.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            after.accept(books);
            books.closeAndAudit();
        };
        // Classes are initialised outside the model checker, which would otherwise explore that too.
        scenario.run();
        Lincheck.runConcurrentTestInternal$lincheck(INTERLEAVINGS, LONG_LOOPS, scenario);
    }

    @Test
    void aCallRacingAHandoverNeverReachesAnEndedGeneration() {
        race(Bookkeeper::callThatMustSucceed, books -> books.swap(true));
    }

    @Test
    void aCallRacingACloseSucceedsOrFindsTheBackendGone() {
        race(Bookkeeper::call, books -> books.registry.close());
    }

    @Test
    void aSwapRacingACloseEndsEveryGenerationOnce() {
        race(books -> books.swap(true), books -> books.registry.close());
    }

    @Test
    void aHandoverRacingADrainingSwapEndsEveryGenerationOnce() {
        race(books -> books.swap(true), books -> books.swap(false));
    }

    @Test
    void theLastCloseRacingTheStartOfADrainStillEndsIt() {
        race(
                Bookkeeper::openHandle,
                Bookkeeper::closeHandle,
                books -> books.swap(false),
                books -> assertTrue(books.registry.drains().isEmpty(), "the drain has ended"));
    }

    @Test
    void aNewHandleRacingADrainEitherFailsOrKeepsItsBackendOpen() {
        race(
                books -> {
                    books.openHandle();
                    books.callThatMustSucceed();
                },
                books -> books.swap(false));
    }
}
