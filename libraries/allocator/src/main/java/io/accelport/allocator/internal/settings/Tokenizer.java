package io.accelport.allocator.internal.settings;

import io.accelport.allocator.internal.settings.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Cuts a settings string into tokens. It first undoes what shells, editors and keyboards do to a string, one character
 * for one, so that positions still refer to what was typed. Unlike in PyTorch, white space ends a word.
 */
final class Tokenizer {
    static final int LONGEST_STRING = 65_536;

    private static final char FIRST_FULL_WIDTH = '\uff01';
    private static final char LAST_FULL_WIDTH = '\uff5e';
    private static final char IDEOGRAPHIC_COMMA = '\u3001';
    private static final char MINUS_SIGN = '\u2212';
    private static final String QUOTES = "\"'`\u2018\u2019\u201c\u201d\u201e";

    /** A comment, and a backslash that escapes a quote or continues a line. */
    private static final Pattern SHELL_NOISE = Pattern.compile("(?<!\\S)#[^\\r\\n]*+|\\\\(?=[\"'\\r\\n])");

    private static final Pattern VARIABLE_NAME = Pattern.compile(
            "\\A *+(?:(?:export|set|env) ++)?(?:\\$env:|-D)?[a-z_]{0,40}[_.]alloc[_.]conf *+[=:]",
            Pattern.CASE_INSENSITIVE);

    private Tokenizer() {}

    /** The last token is always an {@link Kind#END}. */
    static List<Token> tokenize(String typed) {
        if (typed.length() > LONGEST_STRING) {
            throw new Mistake(
                    LONGEST_STRING, "the string is longer than the limit of " + LONGEST_STRING + " characters.");
        }
        String text = clean(typed);
        List<Token> tokens = new ArrayList<>();
        boolean inList = false;
        for (int at = 0; at < text.length(); ) {
            if (text.charAt(at) == ' ') {
                at++;
                continue;
            }
            Kind kind = kindOf(text.charAt(at));
            inList = kind == Kind.OPEN || (inList && kind != Kind.CLOSE);
            int end = kind == Kind.WORD ? endOfWord(text, at, inList) : at + 1;
            tokens.add(new Token(kind, text.substring(at, end), at));
            at = end;
        }
        tokens.add(new Token(Kind.END, "", text.length()));
        return tokens;
    }

    private static String clean(String typed) {
        char[] chars = blank(SHELL_NOISE, typed).toCharArray();
        for (int i = 0; i < chars.length; i++) {
            chars[i] = plain(chars[i]);
        }
        String text = blank(VARIABLE_NAME, new String(chars));
        String trimmed = text.strip();
        if (trimmed.startsWith("{") && trimmed.endsWith("}")) {
            StringBuilder unwrapped = new StringBuilder(text);
            unwrapped.setCharAt(text.indexOf('{'), ' ');
            unwrapped.setCharAt(text.lastIndexOf('}'), ' ');
            return unwrapped.toString();
        }
        return text;
    }

    private static String blank(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        return matcher.replaceAll(match -> " ".repeat(match.group().length()));
    }

    private static char plain(char typed) {
        char c =
                typed >= FIRST_FULL_WIDTH && typed <= LAST_FULL_WIDTH ? (char) (typed - FIRST_FULL_WIDTH + '!') : typed;
        if (Character.isWhitespace(c)
                || Character.isSpaceChar(c)
                || Character.getType(c) == Character.FORMAT
                || QUOTES.indexOf(c) >= 0) {
            return ' ';
        }
        return switch (c) {
            case IDEOGRAPHIC_COMMA -> ',';
            case MINUS_SIGN -> '-';
            default -> c;
        };
    }

    private static Kind kindOf(char c) {
        return switch (c) {
            case ':', '=' -> Kind.COLON;
            case ',', ';' -> Kind.COMMA;
            case '[' -> Kind.OPEN;
            case ']' -> Kind.CLOSE;
            default -> Kind.WORD;
        };
    }

    private static int endOfWord(String text, int start, boolean inList) {
        int end = start + 1;
        while (end < text.length()
                && text.charAt(end) != ' '
                && (kindOf(text.charAt(end)) == Kind.WORD || (!inList && isCommaInNumber(text, end)))) {
            end++;
        }
        return end;
    }

    /** No key starts with a digit, so "0,6" stays one word, and its reader can name the comma as the cause. */
    private static boolean isCommaInNumber(String text, int at) {
        return text.charAt(at) == ','
                && at + 1 < text.length()
                && Character.isDigit(text.charAt(at - 1))
                && Character.isDigit(text.charAt(at + 1));
    }
}
