package io.accelport.plugin.sim;

/** A caller's mistake, on its way to {@link Driver#call}, which lists it and adds the device and the call. */
final class Misuse extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Misuse(String mistake) {
        super(mistake, null, false, false);
    }

    static void unless(boolean holds, String mistake) {
        if (!holds) {
            throw new Misuse(mistake);
        }
    }

    static String range(long address, long bytes) {
        return bytes + " bytes at 0x" + Long.toHexString(address);
    }
}
