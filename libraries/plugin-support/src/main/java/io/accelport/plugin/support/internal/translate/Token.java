package io.accelport.plugin.support.internal.translate;

/** One token of C, with the text that is written in its place. */
final class Token {
    /** The white space and comments before the token. */
    final String space;

    /** How many preprocessor directives come before the token. */
    final int directives;

    private String meaning;
    private String output;

    Token(String space, String text, int directives) {
        this.space = space;
        this.directives = directives;
        meaning = text;
        output = text;
    }

    /** Returns what the user wrote, or the keyword that it stands for. */
    String text() {
        return meaning;
    }

    String output() {
        return output;
    }

    boolean is(String text) {
        return meaning.equals(text);
    }

    boolean isWord() {
        return !meaning.isEmpty() && Character.isJavaIdentifierStart(meaning.codePointAt(0));
    }

    void readAs(String keyword) {
        meaning = keyword;
    }

    void write(String text) {
        output = text;
    }

    /** Leaves spaces, so that the rest of the line keeps its columns. */
    void blank() {
        output = " ".repeat(output.length());
    }

    /** Makes the compiler stop here, but only if the preprocessor lets it get here. */
    void refuse(String reason) {
        output = "static_assert(false, \"" + reason + "\");";
    }
}
