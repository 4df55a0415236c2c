package io.accelport.plugin.support;

/** The functions of probe.c. */
interface ProbeApi {
    int who();

    int store(long out);

    @Symbol("store_long")
    void storeLong(long out, long value);

    @Symbol({"newer_v2", "newer"})
    int newer();

    @Symbol({"older_v2", "older"})
    int older();

    @OptionalSymbol
    int absent();

    String text(int code);

    int initialise();

    int finalise();

    @Symbol("times_initialised")
    int timesInitialised();

    @Symbol("times_finalised")
    int timesFinalised();

    double mixed(byte a, short b, int c, long d, float e, double f);

    void eleven(long a, int b, int c, int d, int e, int f, int g, int h, long i, long j, long out);

    int copy64(long out, @ByValue(64) long block, int flags);

    long copy128(long out, int before, @ByValue(128) long block, int after);

    @Symbol("first_of")
    float firstOf(@ByValue(64) long block, byte a, short b, float c, double d);

    default int twiceWho() {
        return 2 * who();
    }
}
