package io.accelport.conformance.internal.programs;

import org.jspecify.annotations.Nullable;

/**
 * How a run of a program went wrong.
 *
 * @param step the index in the plan of the step that showed it
 */
record Failure(
        Kind kind,
        int step,
        String expected,
        String seen,
        @Nullable Throwable cause) {
    /** Shrinking keeps to one kind, so that it does not drift to another fault. */
    enum Kind {
        WRONG_BYTES,
        /** An address or a handle is misaligned, or is not a new one. */
        WRONG_HANDLE,
        WRONG_ANSWER,
        EXCEPTION,
        HANG,
        /** Giving back what the program left failed. */
        CLEAN_UP,
        /** The device or the machine had no room, which is no fault of the plugin. */
        NO_ROOM
    }

    /** Ends a run. */
    static final class Stop extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final Kind kind;
        private final String expected;
        private final String seen;

        Stop(Kind kind, String expected, String seen) {
            super(seen);
            this.kind = kind;
            this.expected = expected;
            this.seen = seen;
        }

        static void unless(boolean holds, Kind kind, String expected, String seen) {
            if (!holds) {
                throw new Stop(kind, expected, seen);
            }
        }

        Failure at(int step) {
            return new Failure(kind, step, expected, seen, null);
        }
    }
}
