package io.accelport.cli.terminal;

/** What a command returns. Scripts rely on these numbers. */
public final class ExitStatus {
    public static final int SUCCESS = 0;

    /** A check failed, or a replay ran out of memory. */
    public static final int FAILED = 1;

    /** Bad usage or input. A command says so by throwing {@link BadInputException}. */
    public static final int BAD_INPUT = 2;

    private ExitStatus() {}
}
