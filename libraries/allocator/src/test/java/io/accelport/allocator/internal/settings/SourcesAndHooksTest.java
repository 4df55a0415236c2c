package io.accelport.allocator.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.allocator.Setting;
import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceType;
import io.accelport.spi.SettingKey;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class SourcesAndHooksTest {
    private static final DeviceType ACME = DeviceType.of("acme");
    private static final DeviceType ZETA = DeviceType.of("zeta");
    private static final String SPLIT = "max_split_size_mb";

    private final List<String> heard = new ArrayList<>();
    private final Properties properties = new Properties();

    /** Takes an even number of threads, and breaks down at 13. */
    private record Hook(String variable, int mostThreads) implements ConfigParserHook {
        @Override
        public List<SettingKey> keys() {
            return List.of(
                    SettingKey.wholeNumber("threads", 2, 1, mostThreads),
                    SettingKey.choice("page_size", "", "1g"),
                    SettingKey.text("lanes", ""),
                    SettingKey.flag("old_lock", false).withoutEffect());
        }

        @Override
        public String parse(String key, String value) {
            if (value.equals("13")) {
                throw new NoClassDefFoundError("Unlucky");
            }
            if (key.equals("threads") && Integer.parseInt(value) % 2 == 1) {
                throw new BadArgumentException("It must be even.");
            }
            return value;
        }

        @Override
        public List<String> environmentVariables() {
            return List.of(variable, "PYTORCH_OLDER_ALLOC_CONF");
        }
    }

    private AllocatorSettings start(String code, Map<String, String> environment) {
        AllocatorSettings settings = AllocatorSettings.load(code, properties, environment);
        settings.admit(ACME, new Hook("PYTORCH_ACME_ALLOC_CONF", 16));
        settings.start(new AllocatorSettings.Listener() {
            @Override
            public void warn(String warning) {
                heard.add(warning);
            }

            @Override
            public void changed(Predicate<DeviceType> affected) {}
        });
        return settings;
    }

    @Test
    void theFirstSourceThatIsSetWinsWholeAndTheRestAreNamed() {
        properties.setProperty("accelport.alloc.conf", SPLIT + ":200");
        Map<String, String> environment = Map.of(
                "ACCELPORT_ALLOC_CONF", "expandable_segments:True",
                "PYTORCH_ALLOC_CONF", "not even parsed [",
                "PYTORCH_ACME_ALLOC_CONF", "threads:4");
        AllocatorSettings settings = start(null, environment);
        assertThat(settings.get(ACME, SPLIT)).hasToString("acme.max_split_size_mb:200 (accelport.alloc.conf)");
        assertThat(settings.cacheSettings(ACME).expandableSegments()).isFalse();
        assertThat(settings.vendorValue(ACME, "threads")).isEmpty();
        assertThat(heard)
                .map(warning -> warning.substring(0, warning.indexOf(' ')))
                .containsExactlyInAnyOrderElementsOf(environment.keySet());
        assertThat(start(SPLIT + ":100", environment).get(ACME, SPLIT).source()).contains("code");
    }

    @Test
    void anEmptyVariableCountsAsSet() {
        AllocatorSettings settings =
                start(null, Map.of("ACCELPORT_ALLOC_CONF", "", "PYTORCH_ALLOC_CONF", SPLIT + ":64"));
        assertThat(settings.cacheSettings()).isEqualTo(CacheSettings.DEFAULTS);
        assertThat(heard).singleElement().asString().startsWith("PYTORCH_ALLOC_CONF is ignored");
    }

    @Test
    void aVendorsVariableReachesThatVendorAloneAndALaterChangeGoesOverIt() {
        String text = SPLIT + ":64,expandable_segments:True";
        AllocatorSettings settings =
                start(null, Map.of("PYTORCH_ACME_ALLOC_CONF", text, "PYTORCH_OLDER_ALLOC_CONF", ""));
        assertThat(settings.get(ACME, SPLIT).value()).contains(64L);
        assertThat(settings.lastApplied(ACME)).isEqualTo(text);
        assertThat(settings.cacheSettings(ZETA)).isEqualTo(CacheSettings.DEFAULTS);
        assertThat(heard).singleElement().asString().contains("PYTORCH_OLDER_ALLOC_CONF is ignored");
        settings.change("threads:4");
        assertThat(settings.get(ACME, SPLIT).value()).isEmpty();
        assertThat(settings.get(ACME, "expandable_segments").source()).contains("PYTORCH_ACME_ALLOC_CONF");
    }

    @Test
    void whatMayBeMeantForPyTorchIsOnlyAWarningInItsVariables() {
        String text = "backend:future,graph_things:[1,2]," + SPLIT + ":64";
        assertThat(start(null, Map.of("PYTORCH_ALLOC_CONF", text))
                        .get(ACME, SPLIT)
                        .value())
                .contains(64L);
        assertThat(heard).hasSize(2);
        assertThatThrownBy(() -> start(null, Map.of("ACCELPORT_ALLOC_CONF", text)))
                .hasMessageContaining("ACCELPORT_ALLOC_CONF, position 9");
    }

    @Test
    void whatTheEnvironmentSaysToOneVendorStopsNoProgramThoughACheckRefusesIt() {
        for (Map<String, String> environment : List.of(
                Map.of("PYTORCH_ACME_ALLOC_CONF", SPLIT + ":5"),
                Map.of("PYTORCH_ACME_ALLOC_CONF", "not even parsed ["),
                Map.of("PYTORCH_ALLOC_CONF", "threads:many"))) {
            heard.clear();
            AllocatorSettings settings = start(null, environment);
            String variable = environment.keySet().iterator().next();

            assertThat(heard).singleElement().asString().contains(variable, "It is ignored.");
            assertThatThrownBy(settings::check).hasMessageContaining(variable);
        }
        assertThatThrownBy(() -> start(null, Map.of("PYTORCH_ALLOC_CONF", SPLIT + ":5")))
                .hasMessageContaining("PYTORCH_ALLOC_CONF, position 19");
    }

    @Test
    void aPlainKeyReachesEveryBackendAndAPrefixedOneItsTypeWhenItArrives() {
        AllocatorSettings settings =
                start("zeta.page_size:1G,zeta." + SPLIT + ":64,threads:4,lanes:[ a; b=1 ]," + SPLIT + ":32", Map.of());
        assertThat(heard).hasSize(2).allMatch(warning -> warning.contains("type zeta"));
        settings.admit(ZETA, new Hook("UNSET", 16));
        assertThat(settings.warnings()).isEmpty();
        assertThat(settings.vendorValue(ZETA, "page_size")).contains("1g");
        assertThat(settings.vendorValue(ACME, "page_size")).isEmpty();
        assertThat(settings.vendorValue(ZETA, "lanes")).contains("[a,b:1]");
        assertThat(settings.values())
                .filteredOn(
                        setting -> setting.key().equals(SPLIT) || setting.key().equals("threads"))
                .map(Setting::toString)
                .containsExactly(
                        "max_split_size_mb:32 (code)",
                        "acme.threads:4 (code)",
                        "zeta.max_split_size_mb:64 (code)",
                        "zeta.threads:4 (code)");
    }

    @Test
    void aLaterPlainKeyReplacesAnEarlierPrefixedOne() {
        AllocatorSettings settings = start("acme.expandable_segments:True", Map.of());
        settings.change("expandable_segments:False");
        assertThat(settings.cacheSettings(ACME).expandableSegments()).isFalse();
    }

    @Test
    void aChangeIsAllOrNothing() {
        AllocatorSettings settings = start(SPLIT + ":64", Map.of());
        settings.admit(ZETA, new Hook("UNSET", 4));
        List<Setting> before = settings.values();
        Map.of(
                        "threads:8",
                        "from 1 to 4",
                        "threads:3",
                        "It must be even.",
                        "acme.threads:13",
                        "NoClassDefFoundError",
                        "acme.thread:2",
                        "Did you mean 'threads'?",
                        "absent." + SPLIT + ":1",
                        "at least 20")
                .forEach((bad, cause) -> assertThatThrownBy(() -> settings.change("expandable_segments:True," + bad))
                        .isInstanceOf(BadArgumentException.class)
                        .hasMessageContaining(cause));
        assertThat(settings.values()).isEqualTo(before);
        assertThat(settings.lastApplied()).isEqualTo(SPLIT + ":64");
    }

    @Test
    void aKeyWithoutEffectSaysSoOnce() {
        AllocatorSettings settings = start("old_lock:True", Map.of());
        settings.change("garbage_collection_threshold:0.5");
        settings.change("garbage_collection_threshold:0.5,per_process_memory_fraction:0.9");
        assertThat(heard).hasSize(2).allMatch(warning -> warning.contains("no effect"));
        assertThat(settings.warnings()).hasSize(1);
    }

    @Test
    void aBadHookIsRefusedAndHarmsNoOther() {
        AllocatorSettings settings = start("threads:4", Map.of());
        SettingKey own = SettingKey.flag("own", false);
        assertThatThrownBy(() -> settings.admit(ZETA, () -> List.of(own, SettingKey.flag("backend", false))))
                .hasMessageContaining("common key");
        assertThatThrownBy(() -> settings.admit(ZETA, () -> List.of(own, own))).hasMessageContaining("twice");
        assertThatThrownBy(() -> settings.admit(ZETA, () -> null))
                .isInstanceOf(BadArgumentException.class)
                .hasNoCause();
        assertThatThrownBy(() -> settings.change("own:True")).hasMessageContaining("unknown key");
        assertThat(settings.vendorValue(ACME, "threads")).contains("4");
    }

    @Test
    void aHookThatBreaksDownOrALateOneThatObjectsLosesOnlyItsOwnValue() {
        assertThat(start("threads:13," + SPLIT + ":64", Map.of())
                        .get(ACME, SPLIT)
                        .value())
                .contains(64L);
        AllocatorSettings settings = start("threads:8", Map.of());
        settings.admit(ZETA, new Hook("UNSET", 4));
        settings.change(SPLIT + ":64");
        assertThat(settings.vendorValue(ACME, "threads")).contains("8");
        assertThat(settings.vendorValue(ZETA, "threads")).isEmpty();
        assertThat(heard).hasSize(2).allMatch(warning -> warning.endsWith("It is ignored."));
    }

    @Test
    void aDepartedHookIsForgottenButItsValuesStayForTheSuccessor() {
        AllocatorSettings settings = start(null, Map.of("ZETA_CONF", "threads:4,expandable_segments:True"));
        WeakReference<ConfigParserHook> hook = admitAndDismiss(settings);
        for (int i = 0; i < 10 && hook.get() != null; i++) {
            System.gc();
        }
        assertThat(hook.get()).isNull();
        assertThat(settings.cacheSettings(ZETA).expandableSegments()).isTrue();
        assertThat(settings.vendorValue(ZETA, "threads")).contains("4");
    }

    private static WeakReference<ConfigParserHook> admitAndDismiss(AllocatorSettings settings) {
        ConfigParserHook hook = new Hook("ZETA_CONF", 8);
        settings.admit(ZETA, hook).run();
        return new WeakReference<>(hook);
    }
}
