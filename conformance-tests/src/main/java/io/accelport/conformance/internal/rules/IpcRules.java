package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.memory.IpcMemory;

final class IpcRules {
    static final Chapter CHAPTER = Chapter.of(
            "IPC",
            new Rule(
                    "I1",
                    "Another process reads and writes an exported allocation, and can open it again",
                    IpcRules::shares,
                    IpcRules::readsAndWrites),
            new Rule(
                    "I2",
                    "Closing an import lets queued work that uses it finish first",
                    rig -> rig.inSecondProcess(export(rig).handle),
                    IpcRules::closeWaits),
            new Rule("I3", "A handle of the wrong length throws `BadArgumentException`", IpcRules::malformed));

    /** Drivers pack smaller allocations together, and would export the neighbours too. */
    private static final int SIZE = 2 << 20;

    private static final int EXPORTED = 1;
    private static final int ANSWER = 2;

    private static final class Export {
        final long address;
        final byte[] handle;

        Export(long address, byte[] handle) {
            this.address = address;
            this.handle = handle;
        }
    }

    private IpcRules() {}

    private static Export export(Rig rig) {
        IpcMemory ipc = rig.capability(IpcMemory.class);
        long address = rig.device().holding(Bytes.pattern(EXPORTED, SIZE));
        byte[] handle = ipc.export(0, address, SIZE);
        rig.session().atEnd(() -> ipc.withdraw(0, address, handle));
        return new Export(address, handle);
    }

    private static void shares(Rig rig) {
        Export export = export(rig);
        rig.inSecondProcess(export.handle);
        rig.device().expect("the exporter to see what the importer wrote", export.address, Bytes.pattern(ANSWER, SIZE));
    }

    private static void readsAndWrites(Rig rig) {
        IpcMemory ipc = rig.capability(IpcMemory.class);
        Bench device = rig.device();
        byte[] handle = rig.told(0);
        long address = ipc.openImport(0, handle, SIZE);
        device.expect("the importer to see the exporter's bytes", address, Bytes.pattern(EXPORTED, SIZE));
        device.write(address, Bytes.pattern(ANSWER, SIZE));
        ipc.closeImport(0, address, SIZE, handle);

        long again = ipc.openImport(0, handle, SIZE);
        device.expect("a second import to see what the first one wrote", again, Bytes.pattern(ANSWER, SIZE));
        ipc.closeImport(0, again, SIZE, handle);
    }

    private static void closeWaits(Rig rig) {
        IpcMemory ipc = rig.capability(IpcMemory.class);
        Bench device = rig.device();
        long witness = device.blank(SIZE);
        SlowStream slow = device.slowStream();
        long address = ipc.openImport(0, rig.told(0), SIZE);
        device.copy(slow.delayed(), address, witness, SIZE);
        ipc.closeImport(0, address, SIZE, rig.told(0));
        device.expect(
                "a copy that was queued before closeImport to read the import", witness, Bytes.pattern(EXPORTED, SIZE));
    }

    private static void malformed(Rig rig) {
        IpcMemory ipc = rig.capability(IpcMemory.class);
        for (int length : new int[] {0, 3, 100_003}) {
            Expect.refusal(
                    BadArgumentException.class,
                    "opening a handle of " + length + " bytes",
                    () -> ipc.openImport(0, Words.nonsense(length), SIZE));
        }
        rig.device().expectWorking("after a refusal");
    }
}
