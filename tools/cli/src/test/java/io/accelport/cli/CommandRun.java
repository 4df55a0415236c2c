package io.accelport.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.accelport.cli.terminal.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Map;

/** One run of the command, in this process, and what it printed. */
public record CommandRun(int status, String out, String err) {
    private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** Runs with an empty environment. Arguments may be paths or numbers. */
    public static CommandRun accelport(Object... args) {
        return accelportWith(Map.of(), args);
    }

    public static CommandRun accelportWith(Map<String, String> environment, Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), environment, false);
        int status = Main.run(terminal, Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
        return new CommandRun(status, out.toString(), err.toString());
    }

    /** Returns standard output, which must be one JSON object and nothing else. */
    public JsonNode json() {
        try {
            JsonNode object = JSON.readTree(out);
            assertThat(object.isObject()).as("one JSON object from %s", this).isTrue();
            return object;
        } catch (JsonProcessingException e) {
            throw new AssertionError("not JSON: " + this, e);
        }
    }

    /** Asserts exit status 2, nothing on standard output and no stack trace, and returns the message. */
    public String refusal() {
        assertThat(status).as("%s", this).isEqualTo(2);
        assertThat(out).isEmpty();
        assertThat(err).containsOnlyOnce("accelport: error: ").doesNotContain("\tat ", "Exception");
        return err;
    }
}
