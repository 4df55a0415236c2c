package io.accelport.plugin.support.gpu;

import org.jspecify.annotations.Nullable;

/** The functions and numbers that are the same in NVRTC and hiprtc. All but one function return a status. */
public interface CompilerCalls {
    /** The status of an option that the compiler does not know. */
    int INVALID_OPTION = 5;
    /** The status of faulty source. */
    int COMPILATION_FAILED = 6;

    /** Creates a program from its text, and from arrays of the texts and the names of the headers that it may include. */
    int createProgram(long programOut, long source, long name, int headerCount, long headers, long headerNames);

    /** Compiles a program with an array of options. */
    int compileProgram(long program, int optionCount, long options);

    /** Writes the size of the log. */
    int logSize(long program, long bytesOut);

    /** Writes the log. */
    int log(long program, long textOut);

    /** Destroys the program whose handle is at an address. */
    int destroyProgram(long programAddress);

    /** Names a status. */
    @Nullable
    String errorString(int status);
}
