package io.accelport.examples.search;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A few lines of a file, short enough for the model to read all of them. */
record Passage(Path file, int line, String text) {
    /** Roughly a token of the model's: a short word, a few digits, or any other visible character. */
    private static final Pattern TOKEN = Pattern.compile("\\p{IsLatin}{1,8}|\\d{1,3}|[^\\p{Z}\\p{C}\\p{M}]");

    /** The model reads 126 tokens, and the file's name takes some. */
    private static final int MOST_TOKENS = 100;

    /** A shorter paragraph, such as a heading, stays with the next. */
    private static final int LEAST_TOKENS = 25;

    /** Splits between paragraphs, and a long paragraph between lines or else words. Lines must end in {@code \n}. */
    static List<Passage> split(Path file, String text) {
        List<Passage> passages = new ArrayList<>();
        int line = 1;
        for (int start = 0; start < text.length(); ) {
            int end = endOfPassage(text, start);
            Matcher first = TOKEN.matcher(text).region(start, end);
            if (first.find()) {
                int firstLine = line + lineBreaks(text, start, first.start());
                passages.add(new Passage(
                        file, firstLine, text.substring(first.start(), end).strip()));
            }
            line += lineBreaks(text, start, end);
            start = end;
        }
        return passages;
    }

    private static int endOfPassage(String text, int start) {
        Matcher token = TOKEN.matcher(text).region(start, text.length());
        int lastLineStart = 0;
        int lastWordStart = 0;
        for (int count = 0, previousEnd = start; token.find(); count++, previousEnd = token.end()) {
            int breaks = lineBreaks(text, previousEnd, token.start());
            if (count >= LEAST_TOKENS) {
                if (breaks > 1) {
                    return token.start();
                }
                lastLineStart = breaks > 0 ? token.start() : lastLineStart;
                lastWordStart = token.start() > previousEnd ? token.start() : lastWordStart;
            }
            if (count == MOST_TOKENS) {
                return lastLineStart > 0 ? lastLineStart : lastWordStart > 0 ? lastWordStart : token.start();
            }
        }
        return text.length();
    }

    private static int lineBreaks(String text, int from, int to) {
        int breaks = 0;
        for (int i = from; i < to; i++) {
            breaks += text.charAt(i) == '\n' ? 1 : 0;
        }
        return breaks;
    }

    /** Returns what is embedded. A file's name often tells the subject that a passage takes for granted. */
    String withTitle() {
        return String.valueOf(file.getFileName()).replaceFirst("\\.\\w+$", "").replaceAll("[-_]", " ") + ": " + text;
    }
}
