package io.accelport.plugin.support.internal.translate;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** A kernel's declaration, up to its body. */
final class KernelHead {
    private static final Set<String> ATTRIBUTES = Set.of("__attribute__", "__launch_bounds__");

    /** The tokens of one parameter, without the comma after them. */
    record Parameter(int from, int to) {}

    private final Tokens run;
    private final int open;
    private final int end;

    private KernelHead(Tokens run, int open, int end) {
        this.run = run;
        this.open = open;
        this.end = end;
    }

    /** Reads the declaration after the keyword that makes a kernel, unless a macro hides a part of it. */
    static Optional<KernelHead> after(Tokens run, int keyword) {
        int open = -1;
        int at = keyword + 1;
        while (run.at(at).is("(")
                || run.at(at).is("##")
                || (run.at(at).isWord() && !run.at(at).is(run.at(keyword).text()))) {
            if (run.at(at).is("(") && !ATTRIBUTES.contains(run.at(at - 1).text())) {
                open = at;
            }
            at = run.after(at);
        }
        return open < 0 ? Optional.empty() : Optional.of(new KernelHead(run, open, at));
    }

    void rename(UnaryOperator<String> symbol) {
        Token name = run.at(open - 1);
        if (!run.at(open - 2).is("##")) {
            name.write(symbol.apply(name.output()));
        }
    }

    List<Parameter> parameters() {
        List<Parameter> parameters = new ArrayList<>();
        int close = run.after(open) - 1;
        int from = open + 1;
        for (int at = from; at <= close; at = run.after(at)) {
            if (at == close || run.at(at).is(",")) {
                parameters.add(new Parameter(from, at));
                from = at + 1;
            }
        }
        return parameters;
    }

    /** Tells whether a preprocessor directive stands among the parameters. */
    boolean isConditional() {
        return run.at(open).directives != run.at(run.after(open) - 1).directives;
    }

    /** Returns a parameter's name as the compiler gets it. */
    String name(Parameter parameter) {
        String name = "";
        for (int at = parameter.from; at < parameter.to; at = run.after(at)) {
            if (run.at(at).isWord() && !run.at(at + 1).is("(") && !run.at(at).is("void")) {
                name = run.at(at).output();
            }
        }
        return name.equals("ACCELPORT_ASSERT_PARAMETERS") ? "ACCELPORT_ASSERT_ARGUMENTS" : name;
    }

    /**
     * Starts the body, if there is one, with the statement that leaves the kernel's signature in the binary.
     *
     * @param parameters those that take an argument
     * @param shared the declaration of the parameter that receives the launch's shared memory, or nothing
     */
    void startBody(List<Parameter> parameters, String shared) {
        if (run.at(end).is("{")) {
            List<String> names = parameters.stream().map(this::name).toList();
            run.at(end)
                    .write("{ ACCELPORT_SIGNATURE(" + kernelName() + ", " + (shared.isEmpty() ? 0 : 1) + ", "
                            + String.join(", ", names) + ");" + shared);
        }
    }

    /** The name may be pasted together, or be the call of a macro. */
    private String kernelName() {
        int from = run.at(open - 1).is(")") ? run.enclosing(open - 1) - 1 : open - 1;
        while (run.at(from - 1).is("##")) {
            from -= 2;
        }
        return run.join(from, open);
    }
}
