package io.accelport.allocator.internal.settings;

import io.accelport.allocator.internal.settings.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns a source into assignments. It knows the grammar, but no key. */
final class Parser {
    static final int MOST_ASSIGNMENTS = 1000;

    private static final Pattern NAME = Pattern.compile("(?:([a-z][a-z0-9_]{0,31})\\.)?([a-z][a-z0-9_]*+)");

    private final Source source;
    private final List<Token> tokens;
    private int next;

    private Parser(Source source) {
        this.source = source;
        tokens = Tokenizer.tokenize(source.text());
    }

    static List<Assignment> parse(Source source) {
        Parser parser = new Parser(source);
        List<Assignment> assignments = new ArrayList<>();
        while (!parser.peek(0).is(Kind.END)) {
            if (parser.peek(0).is(Kind.COMMA)) {
                parser.take();
            } else if (assignments.size() == MOST_ASSIGNMENTS) {
                throw parser.peek(0)
                        .mistake("the string holds more than the limit of " + MOST_ASSIGNMENTS + " settings.");
            } else {
                assignments.add(parser.assignment());
            }
        }
        return assignments;
    }

    private Assignment assignment() {
        Token key = take();
        Matcher name = NAME.matcher(key.text().toLowerCase(Locale.ROOT).replace('-', '_'));
        if (!name.matches()) {
            throw key.mistake("expected a key, as in max_split_size_mb:128, but found " + key.quoted() + ".");
        }
        Token colon = take();
        if (!colon.is(Kind.COLON)) {
            throw colon.mistake(
                    "expected ':' and a value after " + key.quoted() + ", but found " + colon.quoted() + ".");
        }
        List<Token> value = peek(0).is(Kind.OPEN) ? list() : List.of(word(key));
        if (!peek(0).is(Kind.COMMA) && !peek(0).is(Kind.END) && !startsAssignment()) {
            boolean twoNumbers = Character.isDigit(peek(0).text().charAt(0));
            throw peek(0).mistake(
                            twoNumbers
                                    ? key.quoted() + " takes one value, but " + peek(0).quoted() + " follows it."
                                    : "expected ',' after the value of " + key.quoted() + ", but found "
                                            + peek(0).quoted() + ".");
        }
        String type = name.group(1) == null ? Assignment.EVERY_TYPE : name.group(1);
        return new Assignment(source, key.position(), type, name.group(2), value);
    }

    private Token word(Token key) {
        if (!peek(0).is(Kind.WORD) || startsAssignment()) {
            throw peek(0).mistake("expected a value for " + key.quoted() + ", but found " + peek(0).quoted() + ".");
        }
        Token word = take();
        return startsAssignment() ? word : withUnit(word);
    }

    /** Joins "128 MB" into one word. */
    private Token withUnit(Token word) {
        boolean unitFollows =
                Character.isDigit(word.text().charAt(word.text().length() - 1)) && Values.isUnit(peek(0).text());
        return unitFollows ? new Token(Kind.WORD, word.text() + take().text(), word.position()) : word;
    }

    /** Returns a list with one comma between items, however they were set apart. */
    private List<Token> list() {
        Token open = take();
        List<Token> list = new ArrayList<>(List.of(open));
        boolean separated = false;
        for (Token token = take(); ; token = take()) {
            Token last = list.get(list.size() - 1);
            switch (token.kind()) {
                case END -> throw open.mistake("the list that opens here is never closed with ']'.");
                case OPEN -> throw token.mistake("a list cannot hold another list.");
                case CLOSE -> {
                    list.add(token);
                    return List.copyOf(list);
                }
                case COMMA -> separated = !last.is(Kind.OPEN);
                case COLON, WORD -> {
                    if (separated || (token.is(Kind.WORD) && last.is(Kind.WORD))) {
                        list.add(new Token(Kind.COMMA, ",", token.position()));
                    }
                    separated = false;
                    list.add(token.is(Kind.WORD) ? withUnit(token) : new Token(Kind.COLON, ":", token.position()));
                }
            }
        }
    }

    private boolean startsAssignment() {
        return peek(0).is(Kind.WORD) && Character.isLetter(peek(0).text().charAt(0)) && peek(1).is(Kind.COLON);
    }

    private Token peek(int ahead) {
        return tokens.get(Math.min(next + ahead, tokens.size() - 1));
    }

    private Token take() {
        Token token = peek(0);
        next++;
        return token;
    }
}
