package io.accelport.plugin.cuda;

import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.gpu.CompilerCalls;
import org.jspecify.annotations.Nullable;

/** NVRTC, from CUDA 11.2 on. */
interface NvrtcApi extends CompilerCalls {
    int nvrtcVersion(long majorOut, long minorOut);

    int nvrtcGetNumSupportedArchs(long countOut);

    int nvrtcGetSupportedArchs(long architecturesOut);

    int nvrtcGetCUBINSize(long program, long bytesOut);

    int nvrtcGetCUBIN(long program, long bytesOut);

    int nvrtcGetPTXSize(long program, long bytesOut);

    int nvrtcGetPTX(long program, long textOut);

    @Override
    @Symbol("nvrtcCreateProgram")
    int createProgram(long programOut, long source, long name, int headerCount, long headers, long headerNames);

    @Override
    @Symbol("nvrtcCompileProgram")
    int compileProgram(long program, int optionCount, long options);

    @Override
    @Symbol("nvrtcGetProgramLogSize")
    int logSize(long program, long bytesOut);

    @Override
    @Symbol("nvrtcGetProgramLog")
    int log(long program, long textOut);

    @Override
    @Symbol("nvrtcDestroyProgram")
    int destroyProgram(long programAddress);

    @Override
    @Symbol("nvrtcGetErrorString")
    @Nullable
    String errorString(int status);
}
