package io.accelport.plugin.support;

import java.util.Optional;

/**
 * A seccomp program that answers {@code rt_sigaction} with success, and does nothing, if the call would change how one of
 * {@link #SIGNALS} is handled. Every other system call passes. An error would not do, because PoCL and AMD's compiler
 * give up when they get one.
 *
 * @param architecture the kernel's {@code AUDIT_ARCH} number
 * @param sigactionCall the number of {@code rt_sigaction} there
 * @param seccompCall the number of {@code seccomp} there
 */
record SignalFilter(int architecture, int sigactionCall, int seccompCall) {
    /**
     * What the JVM handles, and what else LLVM takes: HUP, INT, QUIT, ILL, TRAP, ABRT, BUS, FPE, USR1, SEGV, USR2, PIPE,
     * TERM, XCPU, XFSZ and SYS. Timers, children and the real-time signals are left for a driver's own use.
     */
    static final int[] SIGNALS = {1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 15, 24, 25, 31};

    // Classic BPF.
    private static final int INSTRUCTION_BYTES = 8;
    private static final int LOAD = 0x20;
    private static final int JUMP_IF_EQUAL = 0x15;
    private static final int RETURN = 0x06;

    // Offsets in struct seccomp_data, little-endian.
    private static final int CALL = 0;
    private static final int ARCHITECTURE = 4;
    private static final int SIGNAL = 16;
    private static final int NEW_ACTION_LOW = 24;
    private static final int NEW_ACTION_HIGH = 28;

    private static final int ALLOW = 0x7fff0000;
    private static final int SKIP_WITH_SUCCESS = 0x00050000;

    static Optional<SignalFilter> forThisMachine() {
        return switch (System.getProperty("os.arch", "")) {
            case "amd64" -> Optional.of(new SignalFilter(0xc000003e, 13, 317));
            case "aarch64" -> Optional.of(new SignalFilter(0xc00000b7, 134, 277));
            default -> Optional.empty();
        };
    }

    /** Returns the address of a {@code struct sock_fprog}. */
    long writeTo(Scratch scratch) {
        int signalCheck = 8;
        int allow = signalCheck + 1 + SIGNALS.length;
        int skip = allow + 1;
        Assembler code = new Assembler(scratch, scratch.allocate((skip + 1) * INSTRUCTION_BYTES));

        code.add(LOAD, ARCHITECTURE);
        code.branch(architecture, code.next(), allow);
        code.add(LOAD, CALL);
        code.branch(sigactionCall, code.next(), allow);
        // A call without a new action only asks.
        code.add(LOAD, NEW_ACTION_LOW);
        code.branch(0, code.next(), signalCheck);
        code.add(LOAD, NEW_ACTION_HIGH);
        code.branch(0, allow, signalCheck);
        code.add(LOAD, SIGNAL);
        for (int signal : SIGNALS) {
            code.branch(signal, skip, code.next());
        }
        code.add(RETURN, ALLOW);
        code.add(RETURN, SKIP_WITH_SUCCESS);

        long program = scratch.allocate(2 * Long.BYTES);
        scratch.putShort(program, (short) code.count);
        scratch.putLong(program + Long.BYTES, code.start);
        return program;
    }

    /** Writes {@code struct sock_filter}s. Jumps name their targets by index. */
    private static final class Assembler {
        private final Scratch scratch;
        private final long start;
        private int count;

        Assembler(Scratch scratch, long start) {
            this.scratch = scratch;
            this.start = start;
        }

        /** The index after that of the instruction being added. */
        int next() {
            return count + 1;
        }

        long add(int operation, int operand) {
            long address = start + (long) count++ * INSTRUCTION_BYTES;
            scratch.putShort(address, (short) operation);
            scratch.putInt(address + 4, operand);
            return address;
        }

        void branch(int value, int ifEqual, int otherwise) {
            long address = add(JUMP_IF_EQUAL, value);
            scratch.putByte(address + 2, (byte) (ifEqual - count));
            scratch.putByte(address + 3, (byte) (otherwise - count));
        }
    }
}
