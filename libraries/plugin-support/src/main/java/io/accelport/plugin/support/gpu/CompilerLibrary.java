package io.accelport.plugin.support.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.plugin.support.DriverLibrary;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.SignalGuard;
import io.accelport.plugin.support.internal.translate.Translation;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.kernel.KernelImage;
import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** NVRTC or hiprtc, once it is loaded. Neither needs a GPU or its driver. Thread-safe. */
public abstract class CompilerLibrary {
    /** The backend's option that names the compiler's file. */
    public static final String OPTION = "compiler_library";

    /** Where both plugins' jars hold the header for assertions. */
    public static final String ASSERT_HEADER = "/META-INF/include/accelport_assert.h";

    private static final Pattern WORD = Pattern.compile("(?:-[DIU]\\s+)?(?:\"[^\"]*+\"|[^\\s\"]++|\")++");
    private static final Pattern ARCHITECTURE =
            Pattern.compile("(?<!\\S)--?(?:arch|gpu-architecture|offload-arch)[= ]\\s*(\\S+)");

    /** Options that make the compiler read or write files, whose contents no cache key covers. */
    private static final Pattern USES_FILES =
            Pattern.compile("@.*|--?(include|pre-include|imacros|.*pch|Xclang|save-temps).*");

    private final String name;
    private final CompilerCalls calls;
    private final SignalGuard signals;
    private final Map<String, String> headers;
    private final File file;

    /** What goes to the compiler. */
    private record Build(String text, String fileName, String architecture, List<String> options) {}

    /**
     * Wraps a compiler's calls.
     *
     * @param name the compiler's name in messages
     * @param headers the texts of the headers that source may include, by name
     */
    protected CompilerLibrary(
            String name,
            BackendContext context,
            DriverLibrary library,
            CompilerCalls calls,
            Map<String, String> headers) {
        this.name = name;
        this.calls = calls;
        this.headers = new TreeMap<>(headers);
        signals = SignalGuard.of(context);
        file = new File(library.location());
    }

    /** Returns what to compile for on a device of this architecture. */
    protected String targetFor(String architecture) {
        return architecture;
    }

    /**
     * Returns the options that come before the user's.
     *
     * @throws BadArgumentException if the compiler does not know the architecture
     */
    protected abstract List<String> options(String architecture, boolean portable);

    /** Returns the binary of a compiled program. */
    protected abstract byte[] binary(long program, String architecture);

    /** Makes the two calls that write the size of an output and then its bytes. */
    protected final byte[] output(LongToIntFunction size, LongToIntFunction bytes) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            check(size.applyAsInt(out));
            int length = Math.toIntExact(scratch.getLong(out));
            long room = scratch.allocate(length + 1);
            check(length == 0 ? 0 : bytes.applyAsInt(room));
            return scratch.getBytes(room, length);
        }
    }

    /** Describes all that decides the binary, unless the build may read other files. */
    final Optional<String> cacheKey(KernelImage image, String architecture) {
        Build build = prepare(image, architecture);
        if (!file.isFile()
                || Translation.includesOtherThan(image.source(), headers.keySet())
                || build.options.stream().anyMatch(USES_FILES.asMatchPredicate())) {
            return Optional.empty();
        }
        // Neither compiler reports its patch level, so the file stands for the release.
        return Optional.of(List.of(name, file, file.length(), file.lastModified(), headers, build)
                .toString());
    }

    /**
     * Compiles portable source, or source in the vendor's own language.
     *
     * @throws BadArgumentException with the compiler's log, if the source, an option or the architecture is faulty
     */
    public final byte[] compile(KernelImage image, String architecture) {
        Build build = prepare(image, architecture);
        try {
            return signals.call(() -> run(build));
        } catch (BadArgumentException refused) {
            if (image.form() == KernelImage.Form.PORTABLE) {
                throw refused;
            }
            // The statements that record signatures may be what failed, and they must not show in the user's log.
            return signals.call(
                    () -> run(new Build(namedSource(image), build.fileName, build.architecture, build.options)));
        }
    }

    private Build prepare(KernelImage image, String forDevice) {
        String source = namedSource(image);
        if (source.indexOf(0) >= 0 || image.buildOptions().indexOf(0) >= 0) {
            throw new BadArgumentException(
                    image.fileName() + " or its options hold a zero character, so they are not plain text.");
        }
        Matcher chosen = ARCHITECTURE.matcher(image.buildOptions());
        String architecture = chosen.find() ? chosen.group(1) : forDevice;
        boolean portable = image.form() == KernelImage.Form.PORTABLE;
        List<String> options = new ArrayList<>(options(architecture, portable));
        WORD.matcher(chosen.replaceAll(""))
                .results()
                .forEach(word -> options.add(
                        word.group().replaceFirst("^(-[DIU])\\s+", "$1").replace("\"", "")));
        File toolkitHeaders = new File(file.getAbsoluteFile().getParentFile().getParentFile(), "include");
        if (!portable && toolkitHeaders.isDirectory() && Translation.includesOtherThan(source, headers.keySet())) {
            options.add("-I" + toolkitHeaders);
        }
        String text = portable ? Translation.ofPortable(source) : Translation.withSignatures(source);
        return new Build(text, image.fileName(), architecture, options);
    }

    private static String namedSource(KernelImage image) {
        return image.withFileName(image.fileName()).source();
    }

    private byte[] run(Build build) {
        try (Scratch scratch = Scratch.open()) {
            long handle = scratch.word();
            // hiprtc writes a file of this name, so the user's name appears only in a #line directive.
            check(calls.createProgram(
                    handle,
                    scratch.string(build.text),
                    scratch.string("source"),
                    headers.size(),
                    strings(scratch, headers.values()),
                    strings(scratch, headers.keySet())));
            long program = scratch.getLong(handle);
            try {
                int status = calls.compileProgram(program, build.options.size(), strings(scratch, build.options));
                if (status != 0) {
                    throw failure(status, program, build);
                }
                return binary(program, build.architecture);
            } finally {
                calls.destroyProgram(handle);
            }
        }
    }

    private RuntimeException failure(int status, long program, Build build) {
        byte[] bytes = output(out -> calls.logSize(program, out), out -> calls.log(program, out));
        String log = new String(bytes, UTF_8).replace("\0", "").strip();
        String message = name + " cannot compile " + build.fileName + " for " + build.architecture;
        return status == CompilerCalls.COMPILATION_FAILED || status == CompilerCalls.INVALID_OPTION
                ? new BadArgumentException(message + ":\n" + log)
                : new BackendUnavailableException(message + ": " + calls.errorString(status) + ". Check that " + file
                        + " is completely installed.\n" + log);
    }

    private static long strings(Scratch scratch, Collection<String> texts) {
        long array = scratch.allocate((texts.size() + 1) * Long.BYTES);
        long next = array;
        for (String text : texts) {
            scratch.putLong(next, scratch.string(text));
            next += Long.BYTES;
        }
        return array;
    }

    private void check(int status) {
        if (status != 0) {
            throw new BackendUnavailableException(name + " (" + file + ") failed: " + calls.errorString(status) + ".");
        }
    }
}
