package io.accelport.plugin.support.internal.translate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.plugin.support.backend.PluginFiles;
import java.util.Set;

/** Makes the text that NVRTC or hiprtc compiles. */
public final class Translation {
    private static final String SIGNATURE = resource("accelport_signature.h");
    private static final String PRELUDE = resource("accelport_prelude.h");

    private Translation() {}

    private static String resource(String name) {
        byte[] text = PluginFiles.bytes(Translation.class.getResourceAsStream(name), name);
        return "#line 1 \"" + name + "\"\n" + new String(text, UTF_8);
    }

    /**
     * Translates portable source, which starts with its constants and a {@code #line} directive. The user's namespace
     * lies inside that of the prelude, whose functions therefore hide the vendor's functions of the same names.
     */
    public static String ofPortable(String source) {
        return SIGNATURE + PRELUDE + """
                #define ACCELPORT_KERNELS ::accelport::user
                #ifdef __HIPCC_RTC__
                #pragma clang force_cuda_host_device begin
                #endif
                namespace accelport { namespace user {
                #line 1 "constants"
                """ + PortableSource.rewrite(source) + """
                }}
                #ifdef __HIPCC_RTC__
                #pragma clang force_cuda_host_device end
                #endif
                """;
    }

    /** Makes each kernel in the vendor's own language that is not a template leave its signature in the binary. */
    public static String withSignatures(String source) {
        SourceFile file = new SourceFile(source);
        for (Tokens run : file.runs()) {
            for (int i = 0; i < run.size(); i++) {
                if (run.at(i).is("__global__") && !run.at(i - 1).is(">")) {
                    KernelHead.after(run, i).ifPresent(head -> head.startBody(head.parameters(), ""));
                }
            }
        }
        return SIGNATURE + "#define ACCELPORT_KERNELS\n" + file.output();
    }

    /** Tells whether the source may include a file other than these. */
    public static boolean includesOtherThan(String source, Set<String> headers) {
        return source.contains("__has_include")
                || new SourceFile(source)
                        .directives().stream()
                                .filter(line -> line.at(1).text().matches("include(_next)?|import|embed"))
                                .anyMatch(line -> !headers.contains(
                                        line.join(2, line.size()).replaceAll("^[\"<]|[\">]$", "")));
    }
}
