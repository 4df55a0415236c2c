package io.accelport.plugin.support.internal.translate;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Source text as tokens. Macros are not expanded, and both sides of a conditional are read. */
final class SourceFile {
    // Possessive throughout, because a backtracking group takes a stack frame for each repetition.
    private static final Pattern SPACE =
            Pattern.compile("\\s++|\\\\\\n|//(?:[^\\\\\\n]++|\\\\.)*+|/\\*.*?\\*/", Pattern.DOTALL);
    private static final Pattern TOKEN = Pattern.compile(
            "\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\.)*+'|\\.?\\d(?:[eEpP][-+]|[\\w.])*+"
                    + "|\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*+|##|.",
            Pattern.DOTALL);

    /**
     * A {@code #define}.
     *
     * @param head its name, and its parameters if it has any
     */
    record Macro(Tokens head, Tokens body) {}

    private final List<Token> all = new ArrayList<>();
    private final Tokens code = new Tokens();
    private final List<Tokens> directives = new ArrayList<>();
    private final List<Macro> macros = new ArrayList<>();

    SourceFile(String source) {
        String text = source.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
        Matcher space = SPACE.matcher(text);
        Matcher token = TOKEN.matcher(text);
        Tokens current = code;
        boolean startsLine = true;
        int end = 0;
        for (int at = 0; at < text.length(); ) {
            if (space.region(at, text.length()).lookingAt()) {
                startsLine |=
                        Character.isWhitespace(text.charAt(at)) && space.group().contains("\n");
                at = space.end();
            } else if (token.region(at, text.length()).lookingAt()) {
                Token next = new Token(text.substring(end, at), token.group(), directives.size());
                if (startsLine) {
                    current = next.is("#") ? new Tokens() : code;
                    if (next.is("#")) {
                        directives.add(current);
                    }
                }
                current.add(next);
                all.add(next);
                startsLine = false;
                at = token.end();
                end = at;
            }
        }
        directives.stream().filter(line -> line.at(1).is("define")).forEach(this::addMacro);
    }

    private void addMacro(Tokens line) {
        int body = line.at(3).is("(") && line.at(3).space.isEmpty() ? line.after(3) : 3;
        Macro macro = new Macro(new Tokens(), new Tokens());
        for (int i = 2; i < line.size(); i++) {
            (i < body ? macro.head : macro.body).add(line.at(i));
        }
        macros.add(macro);
    }

    List<Token> tokens() {
        return all;
    }

    List<Tokens> directives() {
        return directives;
    }

    List<Macro> macros() {
        return macros;
    }

    /** Returns the code, and then the body of each macro. */
    List<Tokens> runs() {
        List<Tokens> runs = new ArrayList<>(List.of(code));
        macros.forEach(macro -> runs.add(macro.body));
        return runs;
    }

    String output() {
        StringBuilder text = new StringBuilder();
        all.forEach(token -> text.append(token.space).append(token.output()));
        return text.append('\n').toString();
    }
}
