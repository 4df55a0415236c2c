package io.accelport.conformance.internal.rules;

import static io.accelport.conformance.internal.rules.SelfTestKernel.ONE_BLOCK;

import io.accelport.conformance.internal.rig.Bench;
import io.accelport.conformance.internal.rig.Bytes;
import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.InvertArguments;
import io.accelport.conformance.internal.rig.LateWrite;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.conformance.internal.rig.SlowStream;
import io.accelport.conformance.internal.rig.Violation;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

final class KernelRules {
    static final Chapter CHAPTER = Chapter.of(
            "Kernels",
            new Rule(
                    "K1", "The self-test kernel inverts exactly its bytes, under any row of blocks", KernelRules::runs),
            new Rule(
                    "K2",
                    "A shape with threads in each block is honoured, or refused with `BadArgumentException`",
                    KernelRules::threads),
            new Rule("K3", "A launch runs in the order of its stream", KernelRules::inOrder),
            new Rule("K4", "A launch takes its arguments during the call", KernelRules::capturesArguments),
            new Rule("K5", "Several threads can launch one kernel at once", KernelRules::concurrent),
            new Rule("K6", "A name that the module lacks throws `BadArgumentException`", KernelRules::missingName),
            new Rule(
                    "K7",
                    "A faulty image throws `BadArgumentException`, or `UnsupportedFeatureException` for its form",
                    KernelRules::faultyImage),
            new Rule(
                    "K8",
                    "A device's forms never change, and include that of the self-test kernel",
                    KernelRules::forms),
            new Rule(
                    "K9",
                    "If the self-test kernel's parameters are reported, they take its arguments and not a `float`",
                    KernelRules::parameters));

    private static final int SPAN = 4096;

    private KernelRules() {}

    private static void runs(Rig rig) {
        SelfTestKernel kernel = new SelfTestKernel(rig);
        for (int blocks : new int[] {1, 2, 7}) {
            for (int count : new int[] {1, 3001}) {
                expectInverted(rig, kernel, LaunchShape.grid(blocks), count);
            }
        }
    }

    private static void threads(Rig rig) {
        SelfTestKernel kernel = new SelfTestKernel(rig);
        try {
            expectInverted(rig, kernel, LaunchShape.grid(3).withBlock(8), 3001);
        } catch (BadArgumentException refused) {
            expectInverted(rig, kernel, ONE_BLOCK, 3001);
        }
    }

    private static void expectInverted(Rig rig, SelfTestKernel kernel, LaunchShape shape, int count) {
        Bench device = rig.device();
        int offset = 256;
        byte[] bytes = Bytes.pattern(count, count);
        long address = device.holding(Bytes.amidBlank(SPAN, offset, bytes));
        kernel.invert(device.defaultStream(), shape, address + offset, count);
        device.expect(
                shape + " to invert just the " + count + " at offset " + offset,
                address,
                Bytes.amidBlank(SPAN, offset, Bytes.inverted(bytes)));
    }

    private static void inOrder(Rig rig) {
        SelfTestKernel kernel = new SelfTestKernel(rig);
        Bench device = rig.device();
        // A driver may finish compiling on the first launch, while the stream catches up.
        expectInverted(rig, kernel, ONE_BLOCK, 1);
        LateWrite late = new LateWrite(device);
        long witness = device.blank(LateWrite.SIZE);
        long stream = late.queue();
        kernel.invert(stream, ONE_BLOCK, late.target(), LateWrite.SIZE);
        device.copy(stream, late.target(), witness, LateWrite.SIZE);
        device.expect("a kernel to run between the copies around it", witness, Bytes.inverted(late.news()));
    }

    private static void capturesArguments(Rig rig) {
        SelfTestKernel kernel = new SelfTestKernel(rig);
        Bench device = rig.device();
        byte[] bytes = Bytes.pattern(4, SPAN);
        long first = device.holding(bytes);
        long second = device.holding(bytes);
        SlowStream slow = device.slowStream();
        var arguments = new InvertArguments(first, SPAN);
        kernel.launch(slow.delayed(), ONE_BLOCK, arguments);
        arguments.pointAt(second);
        kernel.launch(slow.handle(), ONE_BLOCK, arguments);
        for (long address : new long[] {first, second}) {
            device.expect("each launch to keep the address that it was given", address, Bytes.inverted(bytes));
        }
    }

    private static void concurrent(Rig rig) {
        SelfTestKernel kernel = new SelfTestKernel(rig);
        Bench device = rig.device();
        int threads = 4;
        int launches = 25;
        int size = 256;
        byte[] bytes = Bytes.pattern(5, threads * launches * size);
        long address = device.holding(bytes);
        long[] streams = new long[threads];
        Arrays.setAll(streams, thread -> device.newStream());
        rig.onThreads(threads, thread -> {
            for (long launch = 0; launch < launches; launch++) {
                kernel.invert(streams[thread], ONE_BLOCK, address + (launch * threads + thread) * size, size);
            }
        });
        device.expect("every launch to invert its own part once", address, Bytes.inverted(bytes));
    }

    private static void missingName(Rig rig) {
        SelfTestKernel kernel = new SelfTestKernel(rig);
        Expect.refusal(
                BadArgumentException.class,
                "looking for a kernel that is not there",
                () -> kernel.kernels.findKernel(0, kernel.module, "accelport_absent"));
        expectInverted(rig, kernel, ONE_BLOCK, 100);
    }

    private static void forms(Rig rig) {
        Kernels kernels = rig.capability(Kernels.class);
        Set<KernelImage.Form> forms = Set.copyOf(kernels.forms(0));
        kernels.selfTestImage()
                .map(KernelImage::form)
                .ifPresent(own -> Expect.that(forms.contains(own), "the forms to include " + own, "they are " + forms));
        rig.device().expectWorking("after its forms were listed");
        Expect.same("the forms", forms, kernels.forms(0));
    }

    private static void parameters(Rig rig) {
        SelfTestKernel kernel = new SelfTestKernel(rig);
        List<KernelParameter> parameters = kernel.kernels
                .parameters(0, kernel.handle)
                .orElseThrow(() -> new Inapplicable("The plugin reports no parameters."));
        Expect.that(
                parameters.size() == 2
                        && parameters.get(0).accepts(Kind.ADDRESS, Long.BYTES)
                        && parameters.get(1).accepts(Kind.INT64, Long.BYTES)
                        && parameters.stream().noneMatch(parameter -> parameter.accepts(Kind.FLOAT32, Float.BYTES)),
                "parameters that take just an address and a 64-bit count",
                "they are " + parameters);
    }

    private static void faultyImage(Rig rig) {
        Kernels kernels = rig.capability(Kernels.class);
        // Some drivers take no length with a binary, so it ends in plenty of zeros.
        byte[] binary = Arrays.copyOf(Words.nonsense(64), 4096);
        String source = new String(Words.nonsense(64), StandardCharsets.US_ASCII);
        for (KernelImage image : List.of(KernelImage.ofBinary(binary), KernelImage.ofSource(source))) {
            boolean takesForm = kernels.selfTestImage()
                    .filter(own -> own.form() == image.form())
                    .isPresent();
            try {
                Expect.refusal(
                        BadArgumentException.class,
                        "loading nonsense in " + image.form() + " form",
                        () -> kernels.unloadModule(0, kernels.loadModule(0, image)));
            } catch (Violation e) {
                if (takesForm || !(e.getCause() instanceof UnsupportedFeatureException)) {
                    throw e;
                }
            }
        }
        rig.device().expectWorking("after a faulty image");
    }
}
