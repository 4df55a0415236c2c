package io.accelport.plugin.support.internal.translate;

import java.util.ArrayList;
import java.util.List;

/** A run of tokens that the compiler reads together: the code between the directives, or the body of one macro. */
final class Tokens {
    private final List<Token> tokens = new ArrayList<>();

    void add(Token token) {
        tokens.add(token);
    }

    int size() {
        return tokens.size();
    }

    /** Returns an empty token outside the run, so that callers can look around freely. */
    Token at(int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index) : new Token("", "", 0);
    }

    boolean opens(int index) {
        return at(index).is("(") || at(index).is("[") || at(index).is("{");
    }

    boolean closes(int index) {
        return at(index).is(")") || at(index).is("]") || at(index).is("}");
    }

    /** Returns the index after a token, or after the whole group if the token opens one. */
    int after(int index) {
        int depth = 0;
        do {
            depth += opens(index) ? 1 : closes(index) ? -1 : 0;
            index++;
        } while (depth > 0 && index < size());
        return index;
    }

    /** Returns the index of the innermost bracket that is open before a token, or -1. */
    int enclosing(int index) {
        int depth = 0;
        do {
            index--;
            depth += closes(index) ? 1 : opens(index) ? -1 : 0;
        } while (depth >= 0 && index >= 0);
        return index;
    }

    /** Tells whether a keyword is among the words next to a token, as {@code const} is in {@code local const int}. */
    boolean hasBeside(int index, String keyword) {
        for (int step = -1; step <= 1; step += 2) {
            for (int i = index + step; at(i).isWord(); i += step) {
                if (at(i).is(keyword)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns the output of a range on one line. */
    String join(int from, int to) {
        StringBuilder text = new StringBuilder();
        for (int i = from; i < to; i++) {
            text.append(i > from && !at(i).space.isEmpty() ? " " : "").append(at(i).output());
        }
        return text.toString().strip();
    }
}
