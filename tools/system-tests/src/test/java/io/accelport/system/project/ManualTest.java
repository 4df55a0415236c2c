package io.accelport.system.project;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManualTest {
    private static final Path ROOT = Path.of(System.getProperty("accelport.root"));
    private static final Path SPARK_PAGE = ROOT.resolve("docs/spark.md");
    private static final Pattern JAVA_BLOCK =
            Pattern.compile("^```java\\n(.*?)^```", Pattern.DOTALL | Pattern.MULTILINE);
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:|#)([^)#]+)");

    private static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of("README.md", "CONTRIBUTING.md", "CHANGELOG.md")
                                    .map(ROOT::resolve),
                            docs)
                    .filter(page -> page.toString().endsWith(".md"))
                    .toList();
        }
    }

    private static List<String> find(Pattern pattern, Path page) throws IOException {
        return pattern.matcher(Files.readString(page))
                .results()
                .map((MatchResult match) -> match.group(1))
                .toList();
    }

    @Test
    void everyJavaBlockCompiles(@TempDir Path scratch) throws IOException {
        String frame = Files.readString(ROOT.resolve("tools/system-tests/src/test/resources/snippet-frame.txt"));
        List<String> files = new ArrayList<>();
        for (Path page : pages()) {
            for (String block : page.equals(SPARK_PAGE) ? List.<String>of() : find(JAVA_BLOCK, page)) {
                String name = page.getFileName().toString().replaceAll("\\W", "_") + files.size();
                files.add(Files.writeString(
                                scratch.resolve(name + ".java"),
                                frame.replace("@NAME@", name).replace("@BLOCK@", block))
                        .toString());
            }
        }
        StringWriter log = new StringWriter();
        String[] arguments = Stream.concat(
                        Stream.of("-proc:none", "-cp", System.getProperty("java.class.path")), files.stream())
                .toArray(String[]::new);

        int status = ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(new PrintWriter(log), new PrintWriter(log), arguments);

        assertThat(files).isNotEmpty();
        assertThat(status).as("%s", log).isZero();
    }

    /** Spark is not on this class path, so its page quotes code that the Spark profile compiles. */
    @Test
    void theSparkPageQuotesItsTest() throws IOException {
        Path test = ROOT.resolve("integrations/spark/src/test/java/io/accelport/spark/ClusterTest.java");
        assertThat(Files.readAllLines(test).stream().map(String::strip))
                .containsSubsequence(find(JAVA_BLOCK, SPARK_PAGE)
                        .get(0)
                        .lines()
                        .map(String::strip)
                        .toList());
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        Path index = ROOT.resolve("docs/README.md");
        List<String> others = pages().stream()
                .filter(page -> page.getParent().equals(index.getParent()) && !page.equals(index))
                .map(page -> page.getFileName().toString())
                .toList();

        assertThat(find(LOCAL_LINK, index)).containsExactlyInAnyOrderElementsOf(others);
    }

    @Test
    void everyLinkLeadsToAFile() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            find(LOCAL_LINK, page).stream()
                    .filter(link -> !Files.exists(page.resolveSibling(link)))
                    .forEach(link -> broken.add(page.getFileName() + " -> " + link));
        }
        assertThat(broken).isEmpty();
    }
}
