package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * A portable kernel that takes two buffers of 32-bit words, and the words that it must write to the first.
 *
 * @param input what the second buffer holds; the first starts as zeros
 */
public record SubsetProgram(String name, KernelImage image, LaunchShape shape, List<Integer> input, List<Word> output) {
    /** One result. A tolerance above zero makes it a float, which may be off by that share of its size, or of 1. */
    public record Word(String what, int bits, double tolerance) {
        static Word exactly(String what, int bits) {
            return new Word(what, bits, 0);
        }

        static Word about(String what, double value, double tolerance) {
            return new Word(what, Float.floatToRawIntBits((float) value), tolerance);
        }

        void expect(int seen) {
            if (tolerance == 0) {
                Expect.that(seen == bits, what + " to be " + bits, "it is " + seen);
                return;
            }
            float wanted = Float.intBitsToFloat(bits);
            float value = Float.intBitsToFloat(seen);
            Expect.that(
                    Math.abs(value - wanted) <= tolerance * Math.max(1, Math.abs(wanted)),
                    what + " to be " + wanted,
                    "it is " + value);
        }
    }

    /** Returns the programs of the rules for the subset. */
    public static List<SubsetProgram> all() {
        return List.of(
                LanguagePrograms.declarations(),
                LanguagePrograms.workItems(),
                LanguagePrograms.localMemory(),
                LanguagePrograms.atomics(),
                FunctionPrograms.maths(),
                FunctionPrograms.integers(),
                LanguagePrograms.halves());
    }

    /** Compares the bytes of the first buffer with the words that the kernel must write. */
    public void expectOutput(byte[] bytes) {
        ByteBuffer seen = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        output.forEach(word -> word.expect(seen.getInt()));
    }

    void check(Rig rig) {
        PortableKernel kernel = new PortableKernel(rig, image, name);
        Bench device = rig.device();
        int outBytes = Integer.BYTES * output.size();
        long out = device.holding(new byte[outBytes]);
        byte[] inBytes = bytesOf(input);
        kernel.run(shape, new ArgumentArray().address(out, outBytes).address(device.holding(inBytes), inBytes.length));
        expectOutput(device.read(out, outBytes));
    }

    /** Returns words in native order. */
    public static byte[] bytesOf(List<Integer> words) {
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * words.size()).order(ByteOrder.nativeOrder());
        words.forEach(bytes::putInt);
        return bytes.array();
    }
}
