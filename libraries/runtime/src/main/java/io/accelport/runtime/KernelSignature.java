package io.accelport.runtime;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.UnsupportedFeatureException;
import io.accelport.spi.kernel.KernelArguments.Kind;
import io.accelport.spi.kernel.KernelParameter;
import io.accelport.spi.kernel.Kernels;
import io.accelport.spi.kernel.LaunchShape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a plugin reports about one kernel, and the check of a launch against it. A launch that fits makes no garbage. */
final class KernelSignature {
    private static final int ASSERTION_PARAMETERS = 2;

    private final KernelParameter @Nullable [] parameters;
    private final OptionalInt maxBlockThreads;
    private final boolean takesStructures;

    /** Asks the plugin, and takes what the image's portable source declares where the plugin does not know. */
    KernelSignature(Kernels kernels, int device, long kernel, Supplier<Optional<List<KernelParameter>>> declared) {
        parameters = kernels.parameters(device, kernel)
                .map(reported -> completed(reported, declared))
                .or(declared)
                .map(known -> known.toArray(KernelParameter[]::new))
                .orElse(null);
        maxBlockThreads = kernels.maxBlockThreads(device, kernel);
        takesStructures = kernels.takesStructures();
    }

    /** A binary often has only the sizes of its parameters. If the declarations fit those, they add names and types. */
    private static List<KernelParameter> completed(
            List<KernelParameter> reported, Supplier<Optional<List<KernelParameter>>> declarations) {
        if (reported.stream().allMatch(parameter -> parameter.kind().isPresent())) {
            return reported;
        }
        List<KernelParameter> declared = declarations.get().orElse(reported);
        if (declared.size() != reported.size()) {
            return reported;
        }
        List<KernelParameter> completed = new ArrayList<>(reported);
        for (int i = 0; i < completed.size(); i++) {
            KernelParameter known = reported.get(i);
            KernelParameter written = declared.get(i);
            if (written.kind().isPresent() && written.size() != 0) {
                if (!known.accepts(written.kind().get(), written.size())) {
                    return reported;
                }
                completed.set(i, known.kind().isPresent() && !known.name().isEmpty() ? known : written);
            }
        }
        return completed;
    }

    Optional<List<KernelParameter>> parameters(boolean asserts) {
        return Optional.ofNullable(parameters).map(all -> List.of(all).subList(0, countGiven(all, asserts)));
    }

    OptionalInt maxBlockThreads() {
        return maxBlockThreads;
    }

    void requireAssertionParameters(Kernel kernel) {
        if (parameters != null && !endsInAssertionParameters(parameters)) {
            throw new BadArgumentException("The " + kernel + " makes no assertions: its parameters " + list(parameters)
                    + " do not end in ACCELPORT_ASSERT_PARAMETERS. Find it with kernel, not assertingKernel.");
        }
    }

    void check(Kernel kernel, LaunchShape shape, ArgumentList arguments) {
        if (maxBlockThreads.isPresent()
                && (double) shape.blockX() * shape.blockY() * shape.blockZ() > maxBlockThreads.getAsInt()) {
            throw new BadArgumentException("The " + kernel + " runs at most " + maxBlockThreads.getAsInt()
                    + " threads in a block, but the launch is " + shape + ".");
        }
        KernelParameter[] known = parameters;
        int count = arguments.count();
        if (known != null && count != countGiven(known, kernel.asserts())) {
            throw wrongCount(kernel, known, count);
        }
        for (int i = 0; i < count; i++) {
            Kind kind = arguments.kind(i);
            if (known != null && !known[i].accepts(kind, arguments.size(i))) {
                throw wrongType(kernel, known[i], arguments, i);
            }
            if (kind == Kind.STRUCTURE) {
                if (!takesStructures) {
                    throw new UnsupportedFeatureException("Argument " + i + " of the " + kernel
                            + " is a structure, which this plugin cannot pass. Upgrade the plugin, or use a buffer.");
                }
                arguments.align(i, known == null ? 0 : known[i].alignment());
            }
        }
    }

    private static int countGiven(KernelParameter[] all, boolean asserts) {
        return all.length - (asserts ? ASSERTION_PARAMETERS : 0);
    }

    private static boolean endsInAssertionParameters(KernelParameter[] all) {
        return all.length >= ASSERTION_PARAMETERS
                && all[all.length - 2].accepts(Kind.ADDRESS, Long.BYTES)
                && all[all.length - 1].accepts(Kind.INT32, Integer.BYTES);
    }

    private static BadArgumentException wrongCount(Kernel kernel, KernelParameter[] all, int given) {
        int wanted = countGiven(all, kernel.asserts());
        String advice = "";
        if (given == wanted - ASSERTION_PARAMETERS && all[given].name().startsWith("accelport_")) {
            advice = " The kernel makes assertions, so find it with assertingKernel.";
        } else if (given < wanted) {
            advice = " The first one missing is " + name(all[given], given) + ".";
        }
        return new BadArgumentException(
                "The " + kernel + " takes " + wanted + (wanted == 1 ? " argument " : " arguments ")
                        + list(Arrays.copyOf(all, wanted)) + ", but the launch has " + given + "." + advice);
    }

    private static BadArgumentException wrongType(
            Kernel kernel, KernelParameter parameter, ArgumentList arguments, int index) {
        String wanted = parameter
                .kind()
                .map(kind -> javaType(kind, parameter.size()))
                .orElse("an argument of " + parameter.size() + " bytes");
        return new BadArgumentException("The " + kernel + " takes " + wanted + " for " + name(parameter, index)
                + ", but the launch has " + javaType(arguments.kind(index), arguments.size(index)) + ".");
    }

    private static String name(KernelParameter parameter, int index) {
        boolean described = !parameter.name().isEmpty() || !parameter.typeName().isEmpty();
        return "parameter " + index + (described ? " (" + parameter + ")" : "");
    }

    private static String javaType(Kind kind, int size) {
        return switch (kind) {
            case ADDRESS -> "a buffer or null";
            case INT8 -> "a byte";
            case INT16 -> "a short";
            case INT32 -> "an int";
            case INT64 -> "a long";
            case FLOAT32 -> "a float";
            case FLOAT64 -> "a double";
            case STRUCTURE -> size == 0 ? "a structure" : "a structure of " + size + " bytes";
        };
    }

    private static String list(KernelParameter[] parameters) {
        return Arrays.stream(parameters).map(KernelParameter::toString).collect(Collectors.joining(", ", "(", ")"));
    }
}
