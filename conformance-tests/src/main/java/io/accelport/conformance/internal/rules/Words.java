package io.accelport.conformance.internal.rules;

import java.nio.charset.StandardCharsets;

/** Bytes that mean nothing to any driver, for the calls that take untrusted input. */
final class Words {
    private Words() {}

    static byte[] nonsense(int length) {
        String sentence = "This means nothing to a driver. ";
        return sentence.repeat(length / sentence.length() + 1)
                .substring(0, length)
                .getBytes(StandardCharsets.US_ASCII);
    }
}
