package io.accelport.registry.internal.validation;

import io.accelport.spi.AccelportException;
import io.accelport.spi.Backend;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.memory.VirtualMemory;
import java.util.Optional;

/** The rules that can be checked in passing, whatever the caller does. Their ids are those of the conformance suite. */
final class Checks {
    private static final int PINNED_ALIGNMENT = 16;

    /** A check that starts before a call and is made if that returns. */
    @FunctionalInterface
    interface Probe extends AutoCloseable {
        void check();

        @Override
        default void close() {}
    }

    private final Backend backend;
    private final CallLog callLog;
    private final HandleTable handleTable;
    private final StreamProvider streams;

    Checks(Backend backend, CallLog callLog, HandleTable handleTable) {
        this.backend = backend;
        this.callLog = callLog;
        this.handleTable = handleTable;
        this.streams = backend.streams();
    }

    Probe before(Call call) {
        switch (call.name()) {
            case "free", "unreserve", "closeImport" -> handleTable.giveBack(memoryOf(call), call.number(1));
            case "freePinned", "freeAssertions" -> handleTable.giveBack("host", call.number(1));
            case "destroyStream" -> handleTable.giveBack(streamsOf(call), call.number(1));
            case "destroyGraph" -> handleTable.giveBack(graphsOf(call), call.number(1));
            case "destroyExecutable" -> handleTable.giveBack(executablesOf(call), call.number(1));
            case "beginCapture" -> {
                return () -> handleTable.setCapturing(call.device(), call.number(1), true);
            }
            case "endCapture" -> handleTable.setCapturing(call.device(), call.number(1), false);
            case "synchronizeStream" -> {
                return probeWait(call);
            }
            case "synchronizeEvent" -> {
                return () -> requireFinished("E2", call, call.number(1), "returned before the event had finished");
            }
            default -> {}
        }
        return () -> {};
    }

    void ofAnswer(Call call, Object answer) {
        long number = answer instanceof Number value ? value.longValue() : 0;
        switch (call.name()) {
            case "driver" -> require(!answer.toString().isBlank(), "L2", call, answer);
            case "capability" -> {
                Class<?> type = (Class<?>) call.arguments().get(0);
                Optional<?> found = (Optional<?>) answer;
                require(found.map(type::isInstance).orElse(true), "L3", call, "an object of another type");
            }
            case "count" -> requireConstant("G1", call, answer);
            case "properties" -> {
                DeviceProperties properties = (DeviceProperties) answer;
                require(!properties.name().isBlank() && properties.totalBytes() > 0, "G2", call, answer);
            }
            case "context" -> requireConstant("G9", call, answer);
            case "alignment" -> require(isPowerOfTwo(number), "M1", call, answer);
            case "padding" -> require(number >= 0, "M1", call, answer);
            case "allocate" -> {
                requireAligned("M2", call, number, backend.memory().alignment());
                requireApart("M3", call, memoryOf(call), number, call.number(1));
            }
            case "freeBytes" -> {
                long total = backend.devices().properties(call.device()).totalBytes();
                require(number >= 0 && number <= total, "M6", call, number + " for a device of " + total + " bytes");
            }
            case "defaultStream" -> requireConstant("S1", call, answer);
            case "createStream" -> {
                boolean fresh = number != streams.defaultStream(call.device())
                        && handleTable.take(streamsOf(call), number, 1).isEmpty();
                require(fresh, "S2", call, Call.show(answer) + ", which is a live stream");
            }
            case "createEvent" -> requireFinished("E3", call, number, "returned an event that is not finished");
            case "prepareToSend", "allocateToReceive" ->
                require(
                        ((HostRegion) answer).size() == call.number(3),
                        call.name().equals("prepareToSend") ? "T1" : "T3",
                        call,
                        answer);
            default -> ofCapability(call, answer, number);
        }
    }

    private void ofCapability(Call call, Object answer, long number) {
        switch (call.name()) {
            case "allocatePinned" -> {
                requireAligned("P1", call, number, PINNED_ALIGNMENT);
                requireApart("P1", call, "host", number, call.number(1));
            }
            case "granularity" -> require(isPowerOfTwo(number), "V1", call, answer);
            case "reserve" -> {
                requireAligned(
                        "V1",
                        call,
                        number,
                        backend.capability(VirtualMemory.class).orElseThrow().granularity(call.device()));
                requireApart("V1", call, memoryOf(call), number, call.number(1));
            }
            case "canAccess" -> requireConstant("A1", call, answer);
            case "export" -> require(((byte[]) answer).length > 0, "I1", call, answer);
            case "openImport" -> {
                requireAligned("I1", call, number, 1);
                requireApart("I1", call, memoryOf(call), number, call.number(2));
            }
            case "allocateAssertions" -> {
                requireAligned("D1", call, number, Integer.BYTES);
                requireApart("D1", call, "host", number, AssertionMemory.BYTES);
            }
            case "assertionsOnDevice" -> requireAligned("D1", call, number, Integer.BYTES);
            case "libraries" ->
                require(answer.toString().chars().noneMatch(Character::isUpperCase), "B1", call, answer);
            case "endCapture", "instantiate" -> {
                String space = call.name().equals("endCapture") ? graphsOf(call) : executablesOf(call);
                boolean fresh = handleTable.take(space, number, 1).isEmpty();
                require(fresh, "Y7", call, Call.show(answer) + ", which is a live graph");
            }
            case "newGroupId" -> require(((byte[]) answer).length > 0, "R2", call, answer);
            case "domain" -> requireConstant("H1", call, answer);
            default -> {}
        }
    }

    /** Other threads may queue more meanwhile, so only an event from before the wait can tell whether it waited. */
    private Probe probeWait(Call call) {
        int device = call.device();
        long created;
        try {
            created = streams.createEvent(device, false);
        } catch (AccelportException e) {
            // The wait matters more than its check, and will report a lost device itself.
            return () -> {};
        }
        long event;
        try {
            event = streams.record(device, created, call.number(1));
        } catch (AccelportException e) {
            return destroying(device, created, () -> {});
        }
        return destroying(
                device, event, () -> requireFinished("S4", call, event, "returned before earlier work had finished"));
    }

    private Probe destroying(int device, long event, Runnable check) {
        return new Probe() {
            @Override
            public void check() {
                check.run();
            }

            @Override
            public void close() {
                streams.destroyEvent(device, event);
            }
        };
    }

    private void requireFinished(String rule, Call call, long event, String otherwise) {
        callLog.require(streams.isFinished(call.device(), event), rule, call, () -> otherwise);
    }

    private void requireConstant(String rule, Call call, Object answer) {
        Object first = handleTable.first(call.toString(), answer);
        callLog.require(
                first.equals(answer),
                rule,
                call,
                () -> "returned " + Call.show(answer) + " after " + Call.show(first) + " the first time");
    }

    private void requireAligned(String rule, Call call, long address, long alignment) {
        callLog.require(
                address != 0 && (address & (alignment - 1)) == 0,
                rule,
                call,
                () -> "returned " + Call.show(address)
                        + (address == 0 ? "" : ", which is not a multiple of " + alignment));
    }

    private void requireApart(String rule, Call call, String space, long address, long bytes) {
        handleTable
                .take(space, address, bytes)
                .ifPresent(other -> require(
                        false,
                        rule,
                        call,
                        Call.show(address) + ", which overlaps the " + other.getValue() + " live bytes at "
                                + Call.show(other.getKey())));
    }

    private void require(boolean holds, String rule, Call call, Object returned) {
        callLog.require(holds, rule, call, () -> "returned " + Call.show(returned));
    }

    private static boolean isPowerOfTwo(long number) {
        return number > 0 && Long.bitCount(number) == 1;
    }

    private static String memoryOf(Call call) {
        return "memory " + call.device();
    }

    private static String graphsOf(Call call) {
        return "graphs " + call.device();
    }

    private static String executablesOf(Call call) {
        return "executables " + call.device();
    }

    private static String streamsOf(Call call) {
        return "streams " + call.device();
    }
}
