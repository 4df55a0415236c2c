package io.accelport.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Map;

/**
 * A command's view of its process. Commands take it in their constructor and never touch {@code System.out} or {@code
 * System.getenv}, so tests can run them in process. Everything printed through it has its control characters escaped.
 */
public final class Terminal {
    private final PrintWriter out;
    private final PrintWriter err;
    private final Map<String, String> environment;
    private final boolean interactive;

    /** Only an interactive terminal has its progress line redrawn in place. */
    public Terminal(PrintWriter out, PrintWriter err, Map<String, String> environment, boolean interactive) {
        this.out = out;
        this.err = err;
        this.environment = Map.copyOf(environment);
        this.interactive = interactive;
    }

    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal does not exist on Java 17.
    public static Terminal ofProcess() {
        return new Terminal(
                new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true),
                new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true),
                System.getenv(),
                System.console() != null && !"dumb".equals(System.getenv("TERM")));
    }

    public Map<String, String> environment() {
        return environment;
    }

    /** Prints text for people on standard output. Pass users' own words through {@link Text#oneLine} first. */
    public void print(String text) {
        out.println(Text.lines(text));
    }

    public void print(Table table) {
        table.lines().forEach(out::println);
    }

    /**
     * Prints the one object of {@code --json}. Values are maps, iterables, strings, numbers, booleans, optionals, enums
     * (written in lower case) and nulls. Use a {@code LinkedHashMap} to keep the keys in order.
     */
    public void printJson(Map<String, ?> object) {
        out.println(Json.write(object));
    }

    /** Prints a remark on standard error. */
    public void note(String message) {
        err.println("accelport: " + Text.lines(message));
    }

    public void warn(String message) {
        note("warning: " + message);
    }

    public void error(String message) {
        note("error: " + message);
    }

    /** Starts reporting on work that may take long. Close it before printing anything else. */
    public Progress progress() {
        return new Progress(err, interactive, System::nanoTime);
    }

    /** Standard output, without escaping. */
    public PrintWriter out() {
        return out;
    }

    /** Standard error, without escaping. */
    public PrintWriter err() {
        return err;
    }
}
