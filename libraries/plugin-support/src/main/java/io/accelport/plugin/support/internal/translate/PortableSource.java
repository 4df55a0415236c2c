package io.accelport.plugin.support.internal.translate;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Rewrites the tokens in which the portable subset of OpenCL C differs from CUDA and HIP. */
public final class PortableSource {
    private static final String RENAMED = "accelport_";
    private static final Pattern QUALIFIER = Pattern.compile("(__)?(kernel|global|local|constant|private)");
    private static final Pattern LONG_LITERAL = Pattern.compile("(0[xX]\\p{XDigit}+|\\d+)([uU]?[lL]|[lL][uU])");

    /** Free names in OpenCL C that are keywords of C++. */
    private static final Set<String> KEYWORDS = Set.of("""
            alignas alignof and and_eq bitand bitor catch class compl concept constexpr decltype delete explicit export
            friend mutable namespace new noexcept not not_eq nullptr operator or or_eq protected public requires template
            this throw try typeid typename using virtual xor xor_eq""".split("\\s"));

    /** Free names in OpenCL C that NVRTC declares with C linkage, so that no kernel can have them. */
    private static final Pattern C_FUNCTION = Pattern.compile("clock|free|malloc|memcpy|memset|scalbl?nf?"
            + "|(r?norm([34]d)?|normcdf(inv)?|erfc?inv|erfcx|[jy][01n]|rcbrt|rhypot|nearbyint)f?");

    private PortableSource() {}

    /** Returns the symbol under which a kernel of this name is compiled. */
    public static String symbol(String kernel) {
        return KEYWORDS.contains(kernel) || C_FUNCTION.matcher(kernel).matches() ? RENAMED + kernel : kernel;
    }

    /** Returns the user's name for a parameter. */
    static String name(String compiled) {
        String plain = compiled.replaceFirst("^" + RENAMED, "");
        return KEYWORDS.contains(plain) ? plain : compiled;
    }

    static String rewrite(String source) {
        SourceFile file = new SourceFile(source);
        readQualifiers(file);
        for (Tokens directive : file.directives()) {
            if (directive.at(1).text().matches("define|undef|if|ifdef|ifndef|elif")) {
                rename(directive);
            } else if (directive.at(1).is("pragma") && directive.at(2).is("OPENCL")) {
                for (int i = 0; i < directive.size(); i++) {
                    directive.at(i).blank();
                }
            }
        }
        for (Tokens run : file.runs()) {
            rename(run);
            for (int i = 0; i < run.size(); i++) {
                rewrite(run, i);
            }
            for (int i = 0; i < run.size(); i++) {
                if (run.at(i).is("kernel")) {
                    KernelHead.after(run, i).ifPresent(head -> {
                        head.rename(PortableSource::symbol);
                        LocalQualifier.moveParameter(run, head);
                    });
                }
            }
        }
        return file.output();
    }

    /** Gives each qualifier one spelling, also where a macro such as {@code #define LOCAL __local} stands for it. */
    private static void readQualifiers(SourceFile file) {
        for (Token token : file.tokens()) {
            if (QUALIFIER.matcher(token.text()).matches()) {
                token.readAs(token.text().replace("_", ""));
            }
        }
        Map<String, String> aliases = new HashMap<>();
        for (SourceFile.Macro macro : file.macros()) {
            String meaning = macro.head().size() == 1 && macro.body().size() == 1
                    ? macro.body().at(0).text()
                    : "";
            aliases.merge(macro.head().at(0).text(), meaning, (one, other) -> one.equals(other) ? one : "");
        }
        aliases.values().retainAll(Set.of("local", "kernel"));
        for (Tokens run : file.runs()) {
            for (int i = 0; i < run.size(); i++) {
                run.at(i)
                        .readAs(aliases.getOrDefault(run.at(i).text(), run.at(i).text()));
            }
        }
    }

    private static void rename(Tokens run) {
        for (int i = 0; i < run.size(); i++) {
            if (KEYWORDS.contains(run.at(i).text()) && !isPasted(run, i)) {
                run.at(i).write(symbol(run.at(i).text()));
            }
        }
    }

    private static boolean isPasted(Tokens run, int index) {
        return run.at(index - 1).is("##") || run.at(index + 1).is("##");
    }

    private static void rewrite(Tokens run, int index) {
        Token token = run.at(index);
        switch (isPasted(run, index) ? "" : token.text()) {
            case "kernel" -> {
                token.write("__global__");
                int start = startOfDeclaration(run, index);
                // The linkage must come first, and be there on every path, so an attribute in a conditional has to go.
                while (run.at(start).is("__attribute__") && run.at(start).directives != token.directives) {
                    for (int end = run.after(start + 1); start < end; start++) {
                        run.at(start).blank();
                    }
                }
                Token first = run.at(start);
                first.write("extern \"C\" " + first.output());
            }
            case "global", "private", "register" -> token.blank();
            case "local" -> LocalQualifier.rewrite(run, index);
            case "constant" -> token.write(run.hasBeside(index, "const") ? "" : "const");
            case "restrict" -> token.write("__restrict__");
            // A plain char has no sign on Arm, and a long has 32 bits on Windows.
            case "char" ->
                token.write(
                        run.hasBeside(index, "signed") || run.hasBeside(index, "unsigned") ? "char" : "signed char");
            case "long" -> token.write(run.hasBeside(index, "long") ? "long" : "long long");
            default -> {
                if (LONG_LITERAL.matcher(token.text()).matches()) {
                    token.write(token.text().replaceFirst("[lL]", "LL"));
                }
            }
        }
    }

    private static int startOfDeclaration(Tokens run, int index) {
        while (run.at(index - 1).is(")") && run.at(run.enclosing(index - 1) - 1).is("__attribute__")) {
            index = run.enclosing(index - 1) - 1;
        }
        return run.at(index - 1).is("void") ? index - 1 : index;
    }
}
