package io.accelport.plugin.hip;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.CompilerCalls;
import org.jspecify.annotations.Nullable;

/** hiprtc, where it is a library of its own. */
interface HiprtcApi extends CompilerCalls {
    int hiprtcGetCodeSize(long program, long bytesOut);

    int hiprtcGetCode(long program, long bytesOut);

    @Override
    @Symbol("hiprtcCreateProgram")
    int createProgram(long programOut, long source, long name, int headerCount, long headers, long headerNames);

    @Override
    @Symbol("hiprtcCompileProgram")
    int compileProgram(long program, int optionCount, long options);

    @Override
    @Symbol("hiprtcGetProgramLogSize")
    int logSize(long program, long bytesOut);

    @Override
    @Symbol("hiprtcGetProgramLog")
    int log(long program, long textOut);

    @Override
    @Symbol("hiprtcDestroyProgram")
    int destroyProgram(long programAddress);

    @Override
    @Symbol("hiprtcGetErrorString")
    @Nullable
    String errorString(int status);
}
