package io.accelport.plugin.support.internal.translate;

import java.util.ArrayList;
import java.util.List;

/**
 * Rewrites {@code local}. In CUDA and HIP a variable in shared memory is marked {@code __shared__}, a pointer to it is not
 * marked at all, and a launch's shared memory is an array and not a parameter.
 */
final class LocalQualifier {
    private LocalQualifier() {}

    /** A guess would silently give each thread its own array, or all threads one pointer, so a doubt is refused. */
    static void rewrite(Tokens run, int index) {
        Token local = run.at(index);
        int declarator = index + 1;
        while (run.at(declarator).isWord()
                || run.at(declarator).is("##")
                || (run.opens(declarator) && !run.at(declarator).is("[") && !isPointer(run, declarator))) {
            declarator = run.after(declarator);
        }
        boolean pointer = isPointer(run, declarator);
        int enclosing = run.enclosing(index);
        if (run.at(enclosing).is("(")) {
            boolean inParameters =
                    run.enclosing(enclosing) < 0 || run.at(run.after(enclosing)).is("{");
            if (pointer || (inParameters && run.at(declarator).is("["))) {
                local.blank();
            } else {
                local.refuse("Portable source cannot pass local to a macro: write it in the declaration.");
            }
        } else if (!pointer && (declarator >= run.size() || run.hasBeside(index, "typedef"))) {
            local.refuse("Portable source needs local in the declaration of the variable, not in a typedef or macro.");
        } else if (isMixed(run, declarator, pointer)) {
            local.refuse("Portable source needs separate declarations for local variables and for pointers to them.");
        } else if (pointer) {
            local.blank();
        } else {
            local.write("__shared__");
        }
    }

    private static boolean isPointer(Tokens run, int declarator) {
        return run.at(run.at(declarator).is("(") ? declarator + 1 : declarator).is("*");
    }

    private static boolean isMixed(Tokens run, int at, boolean pointer) {
        for (;
                at < run.size()
                        && !run.closes(at)
                        && !run.at(at).is(";")
                        && !run.at(at).is("{");
                at = run.after(at)) {
            if (run.at(at).is(",") && isPointer(run, at + 1) != pointer) {
                return true;
            }
        }
        return false;
    }

    /** Moves a kernel's {@code local} pointer parameter into its body. Call it after the other rewrites. */
    static void moveParameter(Tokens run, KernelHead head) {
        List<KernelHead.Parameter> kept = new ArrayList<>();
        String shared = "";
        for (KernelHead.Parameter parameter : head.parameters()) {
            if (!isLocal(run, parameter)) {
                kept.add(parameter);
            } else if (!shared.isEmpty() || head.isConditional()) {
                kept.add(parameter);
                shared += " static_assert(false, \"A portable kernel may have one local pointer parameter,"
                        + " and then no #if among its parameters.\");";
            } else {
                shared = " ACCELPORT_SHARED_PARAMETER(" + head.name(parameter) + ", "
                        + run.join(parameter.from(), parameter.to()) + ");";
                int comma = run.at(parameter.to()).is(",") ? parameter.to() : parameter.from() - 1;
                for (int at = parameter.from() - 1; at <= parameter.to(); at++) {
                    if (at == comma ? run.at(at).is(",") : at >= parameter.from() && at < parameter.to()) {
                        run.at(at).blank();
                    }
                }
            }
        }
        head.startBody(kept, shared);
    }

    private static boolean isLocal(Tokens run, KernelHead.Parameter parameter) {
        for (int at = parameter.from(); at < parameter.to(); at = run.after(at)) {
            if (run.at(at).is("local")) {
                return true;
            }
        }
        return false;
    }
}
