package io.accelport.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.conformance.internal.rules.Chapter;
import io.accelport.conformance.internal.rules.Rule;
import io.accelport.conformance.internal.rules.Rules;
import io.accelport.spi.BadArgumentException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RulesPageTest {
    @Test
    void thePageHasEveryChapterAndRuleWordForWordAndNoOther() throws IOException {
        List<String> wanted = new ArrayList<>();
        for (Chapter chapter : Rules.CHAPTERS) {
            wanted.add("## " + chapter.title());
            chapter.rules().forEach(rule -> wanted.add("| " + rule.id() + " | " + rule.statement() + " |"));
        }

        assertThat(Files.readAllLines(Path.of(System.getProperty("accelport.root"), "docs", "spi-rules.md")))
                .filteredOn(line -> line.matches("## .*|\\| [A-Z]\\d+ .*"))
                .containsExactlyElementsOf(wanted);
    }

    @Test
    void eachChapterHasALetterOfItsOwnAndEachRuleItsOwnId() {
        assertThat(Rules.ALL).extracting(Rule::id).doesNotHaveDuplicates();
        assertThat(Rules.CHAPTERS)
                .allSatisfy(chapter -> assertThat(
                                Rules.select(chapter.rules().get(0).id().substring(0, 1)))
                        .isEqualTo(chapter.rules()));
    }

    @Test
    void rulesArePickedByIdOrChapterAsPeopleTypeThem() {
        assertThat(Rules.select(" e10, T e1,"))
                .extracting(Rule::id)
                .containsExactly("E1", "E10", "T1", "T2", "T3", "T4");
        assertThat(Rules.select("")).isEqualTo(Rules.ALL);
        assertThatThrownBy(() -> Rules.select("E1,E99"))
                .isInstanceOf(BadArgumentException.class)
                .hasMessageContaining("'E99'");
    }
}
