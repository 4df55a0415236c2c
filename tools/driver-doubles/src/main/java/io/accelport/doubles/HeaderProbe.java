package io.accelport.doubles;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Asks the C compiler what a vendor's real header says, so that tests need not repeat its numbers. */
public final class HeaderProbe {
    private final String header;
    private final List<String> options;

    private HeaderProbe(String header, List<String> options) {
        this.header = header;
        this.options = options;
    }

    /** Probes {@code cuda.h}. */
    public static HeaderProbe cuda() {
        return new HeaderProbe("cuda.h", Prerequisites.headerOptions(Vendor.CUDA));
    }

    /** Probes {@code hip/hip_runtime_api.h}. */
    public static HeaderProbe hip() {
        return new HeaderProbe("hip/hip_runtime_api.h", Prerequisites.headerOptions(Vendor.HIP));
    }

    /** Probes {@code nccl.h}. */
    public static HeaderProbe nccl() {
        List<String> options = new ArrayList<>(Prerequisites.headerOptions(Vendor.CUDA));
        options.addAll(List.of("-idirafter", Prerequisites.ncclHeaders().toString()));
        return new HeaderProbe("nccl.h", options);
    }

    /** Probes any other header. */
    public static HeaderProbe of(Path header, String... compilerOptions) {
        return new HeaderProbe(header.toAbsolutePath().toString(), List.of(compilerOptions));
    }

    /** Evaluates C expressions in one run: constants, {@code sizeof(T)}, {@code offsetof(T, field)} and the like. */
    public Map<String, Long> values(Collection<String> expressions) {
        Map<String, Long> values = new LinkedHashMap<>();
        print("\"%lld\\n\", (long long)", expressions).forEach((key, text) -> values.put(key, Long.parseLong(text)));
        return values;
    }

    /** Returns what each name stands for after the header's macros, such as {@code cuMemAlloc_v2}. */
    public Map<String, String> expansions(Collection<String> names) {
        return print("\"%s\\n\", EXPANDED", names);
    }

    private Map<String, String> print(String printer, Collection<String> expressions) {
        StringBuilder source = new StringBuilder("""
                #include <stddef.h>
                #include <stdio.h>
                #include <%s>
                #define QUOTED(text) #text
                #define EXPANDED(name) QUOTED(name)
                int main(void) {
                """.formatted(header));
        expressions.forEach(expression -> source.append("printf(" + printer + "(" + expression + "));\n"));
        var lines = compileAndRun(source.append("}\n").toString()).lines().iterator();
        Map<String, String> printed = new LinkedHashMap<>();
        expressions.forEach(expression -> printed.put(expression, lines.next()));
        return printed;
    }

    private String compileAndRun(String source) {
        try {
            Path folder = Toolchain.newFolder("probes");
            try {
                Files.writeString(folder.resolve("probe.c"), source);
                List<String> arguments = new ArrayList<>(options);
                arguments.addAll(List.of("probe.c", "-o", "probe"));
                Toolchain.compile(folder, arguments);
                return Toolchain.run(folder, List.of(folder.resolve("probe").toString()));
            } finally {
                Toolchain.delete(folder);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
