package io.accelport.conformance.internal.run;

import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Subject;
import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.conformance.internal.run.Verdict.Result;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** The child JVM: reads a {@link Recipe}, then answers requests. It ends when its input does, so it is never orphaned. */
public final class ChildMain {
    private static final int LONGEST_TEXT = 8000;
    private static final long EXIT_GRACE_MILLIS = 5000;

    private final OutputStream parent = new FileOutputStream(FileDescriptor.out);
    private final Recipe recipe;
    private @Nullable Subject subject;

    private ChildMain(Recipe recipe) {
        this.recipe = recipe;
    }

    public static void main(String[] unused) throws IOException, InterruptedException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.setIn(InputStream.nullInputStream());
        try {
            String first = requests.readLine();
            if (first != null) {
                ChildMain child = new ChildMain(Recipe.fromWords(Wire.words(first)));
                ExecutorService worker = Executors.newSingleThreadExecutor();
                requests.lines().forEach(line -> worker.execute(() -> child.answer(Wire.words(line))));
            }
        } finally {
            exit();
        }
    }

    /** A driver's own clean-up gets its chance, but not for ever. */
    private static void exit() throws InterruptedException {
        new Thread(() -> System.exit(0), "conformance-exit").start();
        Thread.sleep(EXIT_GRACE_MILLIS);
        Runtime.getRuntime().halt(0);
    }

    private void answer(List<String> request) {
        List<String> answer;
        try {
            answer = serve(request);
        } catch (ReflectiveOperationException | RuntimeException | Error e) {
            Throwable cause = e instanceof ReflectiveOperationException && e.getCause() != null ? e.getCause() : e;
            String reason = "Making the provider in another JVM threw " + Expect.describe(cause);
            answer = request.get(0).equals(Wire.DESCRIBE)
                    ? Identity.notOpen(Identity.State.BROKEN, reason).toWords()
                    : List.of(Result.FAILED.name(), reason, trace(e), "false", "");
        }
        try {
            parent.write((Wire.ANSWER_MARK + Wire.line(answer)).getBytes(StandardCharsets.UTF_8));
        } catch (IOException parentIsGone) {
            Runtime.getRuntime().halt(1);
        }
    }

    private List<String> serve(List<String> request) throws ReflectiveOperationException {
        if (subject == null) {
            subject = recipe.locate();
        }
        if (request.get(0).equals(Wire.DESCRIBE)) {
            return Identity.of(subject).toWords();
        }
        Rule rule = Rules.find(request.get(1)).orElseThrow();
        Verdict verdict = request.get(0).equals(Wire.RUN)
                ? RuleRunner.run(subject, rule)
                : RuleRunner.runSecondHalf(
                        subject,
                        rule,
                        request.stream().skip(2).map(HexFormat.of()::parseHex).toList());
        Throwable failure = verdict.result() == Result.FAILED ? verdict.failure() : null;
        return List.of(
                verdict.result().name(),
                shorten(verdict.message()),
                failure == null ? "" : trace(failure),
                Boolean.toString(verdict.probabilistic()),
                verdict.program());
    }

    private static String trace(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return shorten(text.toString());
    }

    private static String shorten(String text) {
        return text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT) + "...";
    }
}
