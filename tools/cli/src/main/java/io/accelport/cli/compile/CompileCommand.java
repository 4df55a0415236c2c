package io.accelport.cli.compile;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.cli.terminal.BadInputException;
import io.accelport.cli.terminal.ExitStatus;
import io.accelport.cli.terminal.Terminal;
import io.accelport.cli.terminal.Text;
import io.accelport.spi.ByteSizes;
import io.accelport.spi.kernel.KernelImage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Compiles one file with a plugin's compiler. It loads no driver. */
@Command(name = "compile", description = "Compile kernels for a GPU, without needing one.")
public final class CompileCommand implements Callable<Integer> {
    private static final int LONGEST_SOURCE = 16 << 20;

    private final Terminal terminal;

    @Parameters(
            paramLabel = "FILE",
            description = "Portable source. A file named *.cu or *.hip is in the vendor's own language.")
    private Path file = Path.of("");

    @Option(
            names = {"-t", "--target"},
            required = true,
            paramLabel = "TYPE:ARCH",
            description = "Such as cuda:sm_90 (a cubin), cuda:compute_90 (PTX) or hip:gfx942 (a code object).")
    private String target = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "OUT",
            description = "Where to write the binary. Without it the source is only checked.")
    private @Nullable Path output;

    @Option(
            names = {"-D", "--define"},
            paramLabel = "NAME[=VALUE]",
            description = "A compile-time constant, which is 1 unless it has a value.")
    private List<String> constants = new ArrayList<>();

    @Option(names = "--options", paramLabel = "TEXT", description = "The compiler's options, for a *.cu or *.hip file.")
    private String options = "";

    @Option(
            names = "--plugins",
            paramLabel = "DIR",
            description = "Also look for the compiler's plugin in this folder.")
    private List<Path> pluginFolders = new ArrayList<>();

    public CompileCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        String[] parts = target.strip().toLowerCase(Locale.ROOT).split("\\s*:\\s*", 2);
        if (parts.length < 2 || parts[0].isEmpty() || !parts[1].matches("\\p{Alpha}.*")) {
            throw new BadInputException(
                    "--target takes a backend and an architecture, such as cuda:sm_90 or hip:gfx942," + " but it is '"
                            + Text.oneLine(target) + "'.");
        }
        boolean wantsPtx = parts[0].equals("cuda") && hasExtension(output, "ptx");
        String architecture = wantsPtx ? parts[1].replaceFirst("^sm_", "compute_") : parts[1];
        KernelImage image = image();
        checkOutput();
        byte[] binary = new Compilers(terminal, pluginFolders).compile(parts[0], image, architecture);
        if (output != null) {
            try {
                Files.write(output, binary);
            } catch (IOException e) {
                throw BadInputException.cannot("write", output, e);
            }
        }
        terminal.print(Text.oneLine("Compiled " + file + " for " + parts[0] + ":" + architecture + ": "
                + ByteSizes.format(binary.length) + (output == null ? ", not written" : " in " + output) + "."));
        return ExitStatus.SUCCESS;
    }

    private KernelImage image() {
        boolean portable = !hasExtension(file, "cu") && !hasExtension(file, "hip");
        if (portable && !options.isBlank()) {
            throw new BadInputException("--options is for *.cu and *.hip files. Portable source takes only --define.");
        }
        KernelImage image = portable ? KernelImage.ofPortable(source()) : KernelImage.ofSource(source(), options);
        for (String constant : constants) {
            String[] parts = constant.split("=", 2);
            image = image.withConstant(parts[0].strip(), parts.length == 1 ? "1" : parts[1]);
        }
        return image.withFileName(file.toString());
    }

    private static boolean hasExtension(@Nullable Path path, String extension) {
        return path != null && path.toString().toLowerCase(Locale.ROOT).endsWith("." + extension);
    }

    private String source() {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(LONGEST_SOURCE + 1);
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
        if (bytes.length > LONGEST_SOURCE) {
            throw new BadInputException(
                    Text.oneLine(file + " is larger than " + ByteSizes.format(LONGEST_SOURCE) + "."));
        }
        boolean wide = bytes.length >= 2 && (bytes[0] == -1 ? bytes[1] == -2 : bytes[0] == -2 && bytes[1] == -1);
        String text = new String(bytes, wide ? UTF_16 : UTF_8);
        if (text.replace('\uFEFF', ' ').isBlank()) {
            throw new BadInputException(Text.oneLine(file + " is empty."));
        }
        return text;
    }

    private void checkOutput() {
        try {
            if (output != null && Files.exists(output) && Files.isSameFile(file, output)) {
                throw new BadInputException("--output names the source file, which would be lost.");
            }
        } catch (IOException e) {
            throw BadInputException.cannot("read", file, e);
        }
    }
}
