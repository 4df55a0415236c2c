package io.accelport.conformance.internal.run;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * How a parent and its child JVM talk: one line of escaped words for each request and each answer. An answer starts
 * with a mark, since plugins and drivers print to the same pipe.
 */
final class Wire {
    static final String ANSWER_MARK = "\u0002accelport-answer ";

    static final String DESCRIBE = "describe";
    static final String RUN = "run";
    static final String SECOND_HALF = "second-half";

    private Wire() {}

    static String line(List<String> words) {
        return words.stream()
                .map(word -> URLEncoder.encode(word, StandardCharsets.UTF_8))
                .collect(Collectors.joining(" ", "", "\n"));
    }

    static List<String> words(String line) {
        return Arrays.stream(line.split(" ", -1))
                .map(word -> URLDecoder.decode(word, StandardCharsets.UTF_8))
                .toList();
    }
}
