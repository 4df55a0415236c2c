package io.accelport.conformance.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** A vendor's build gets the rules without the allocator, so they have a list of their own. */
class CommonKeysTest {
    @Test
    void theRulesKnowTheSameCommonKeysAsTheAllocator() throws ClassNotFoundException {
        Object[] keys = Class.forName("io.accelport.allocator.internal.settings.CommonKey")
                .getEnumConstants();

        assertThat(Arrays.stream(keys).map(key -> key.toString().toLowerCase(Locale.ROOT)))
                .containsExactlyInAnyOrderElementsOf(ConfigHookRules.COMMON_KEYS);
    }
}
