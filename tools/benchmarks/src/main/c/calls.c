/* One function, as a plain symbol and as a hand-written JNI method. */
#include <jni.h>

JNIEXPORT jlong mix(jlong a, jlong b, jlong c, jlong d) {
    return a + b + c + d;
}

JNIEXPORT jlong JNICALL Java_io_accelport_benchmarks_driver_NativeCallBenchmark_mix(JNIEnv *env, jclass type, jlong a,
                                                                                    jlong b, jlong c, jlong d) {
    (void)env;
    (void)type;
    return a + b + c + d;
}
