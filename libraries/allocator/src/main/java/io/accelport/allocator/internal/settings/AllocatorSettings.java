package io.accelport.allocator.internal.settings;

import io.accelport.allocator.Setting;
import io.accelport.allocator.Settings;
import io.accelport.allocator.internal.cache.CacheSettings;
import io.accelport.allocator.internal.settings.Mistake.Gravity;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.ConfigParserHook;
import io.accelport.spi.DeviceType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one runtime. Load them, admit the hooks that discovery finds, then {@link #start}: only then can a key
 * be called unknown. Thread-safe, and it holds no lock while a hook or the listener runs.
 */
public final class AllocatorSettings implements Settings {
    /** The system property that holds settings. */
    public static final String PROPERTY = "accelport.alloc.conf";

    private static final List<String> VARIABLES = List.of("ACCELPORT_ALLOC_CONF", "PYTORCH_ALLOC_CONF");
    private static final String CODE = "code";

    /** Hears of what happens after the start, on the thread that caused it. */
    public interface Listener {
        /** Tells of a warning that did not hold before. */
        void warn(String warning);

        /** Tells which types have new common values. Calls may overlap, so read the values that hold by then. */
        void changed(Predicate<DeviceType> affected);
    }

    private final AtomicReference<Resolution> current;
    private volatile @Nullable Listener listener;

    private AllocatorSettings(Inputs inputs) {
        current = new AtomicReference<>(new Resolution(inputs));
    }

    /**
     * Reads one string on its own, with no other source and no vendor's keys.
     *
     * @param source names where the string came from, for messages
     * @throws BadArgumentException with the position and the cause
     */
    public static AllocatorSettings of(String source, String text) {
        AllocatorSettings settings = load(source, text, new Properties(), Map.of());
        settings.check();
        return settings;
    }

    /**
     * Takes the first source that is set: code, the system property, then the common variables.
     *
     * @throws BadArgumentException if its grammar is wrong
     */
    public static AllocatorSettings load(
            @Nullable String code, Properties properties, Map<String, String> environment) {
        return load(CODE, code, properties, environment);
    }

    /** Does the same, where the string that stands for code has another name, such as that of an argument. */
    public static AllocatorSettings load(
            String codeName, @Nullable String code, Properties properties, Map<String, String> environment) {
        List<Source> set = new ArrayList<>();
        addIfSet(set, codeName, code);
        addIfSet(set, PROPERTY, properties.getProperty(PROPERTY));
        for (String name : VARIABLES) {
            addIfSet(set, name, environment.get(name));
        }
        List<Assignment> assignments = set.isEmpty() ? List.of() : parse(set.get(0));
        return new AllocatorSettings(new Inputs(
                Map.copyOf(environment), List.copyOf(set), assignments, Optional.empty(), List.of(), Map.of()));
    }

    /**
     * Adds a provider's hook. After the start, a value that it refuses is ignored for its type, with a warning.
     *
     * @return what to run when the provider leaves
     * @throws BadArgumentException if the hook throws, repeats a key or names a common one; nothing is changed
     */
    public Runnable admit(DeviceType type, ConfigParserHook hook) {
        Vendor vendor = Vendor.of(type.name(), hook);
        Resolution before;
        do {
            before = resolution();
        } while (!advance(before, new Resolution(before.inputs.with(vendor))));
        AtomicReference<@Nullable Vendor> admitted = new AtomicReference<>(vendor);
        return () -> dismiss(admitted.getAndSet(null));
    }

    private void dismiss(@Nullable Vendor leaving) {
        if (leaving != null) {
            Resolution before;
            do {
                before = resolution();
            } while (!advance(before, new Resolution(before.inputs.without(leaving))));
        }
    }

    /** Notes what an opened backend can do, so that a key that asks for more gets a warning. */
    public void describe(DeviceType type, Paging paging) {
        update(before -> new Resolution(before.inputs.with(type.name(), paging)));
    }

    /**
     * Judges the initial settings against the hooks admitted so far.
     *
     * @throws BadArgumentException with the source, the position and the cause of the first error
     */
    public void check() {
        refuseAny(fault -> true);
    }

    private void refuseAny(Predicate<Diagnostics.Fault> counts) {
        Resolution now = resolution();
        if (!now.inputs.isBlank()) {
            now.diagnostics
                    .firstFault(counts.and(fault -> fault.gravity() != Gravity.BROKEN_HOOK))
                    .ifPresent(AllocatorSettings::refuse);
        }
    }

    /**
     * Does {@link #check}, and from then on keeps a listener informed, starting with the present warnings. What the
     * environment says to a single vendor is at worst a warning here, since the program may never use that vendor.
     */
    public void start(Listener listener) {
        List<Source> common = resolution().inputs.initial();
        refuseAny(fault -> common.contains(fault.source())
                && !(fault.ofVendorKey() && fault.source().isSharedWithPyTorch()));
        this.listener = listener;
        for (String warning : warnings()) {
            listener.warn(warning);
        }
    }

    @Override
    public void change(String settings) {
        change("a change at run time", settings);
    }

    /** Does the same under another name for the source. */
    @SuppressWarnings("ReferenceEquality") // An earlier source may have the same name and text.
    public void change(String sourceName, String settings) {
        Source source = new Source(sourceName, settings);
        List<Assignment> changes = parse(source);
        update(before -> {
            Resolution after = new Resolution(before.inputs.changedBy(source, changes));
            after.diagnostics.firstFault(fault -> fault.source() == source).ifPresent(AllocatorSettings::refuse);
            return after;
        });
    }

    /** Undoes every change since the start, and applies this one if there is one, wholly or not at all. */
    @SuppressWarnings("ReferenceEquality") // An earlier source may have the same name and text.
    public void replaceChanges(String sourceName, @Nullable String settings) {
        Source source = settings == null ? null : new Source(sourceName, settings);
        update(before -> {
            List<Source> initial = before.inputs.initial();
            Inputs start = before.inputs.restarted(initial.isEmpty() ? List.of() : parse(initial.get(0)));
            Resolution after = new Resolution(source == null ? start : start.changedBy(source, parse(source)));
            after.diagnostics.firstFault(fault -> fault.source() == source).ifPresent(AllocatorSettings::refuse);
            return after;
        });
    }

    /** Returns the common values for the allocators of a type. */
    public CacheSettings cacheSettings(DeviceType type) {
        return resolution().of(type.name()).cache;
    }

    /** Returns the common values that types share. */
    public CacheSettings cacheSettings() {
        return resolution().of(Assignment.EVERY_TYPE).cache;
    }

    /** Returns the canonical value of a vendor's key, or nothing if the user has not set it. */
    public Optional<String> vendorValue(DeviceType type, String key) {
        return Optional.ofNullable(resolution().of(type.name()).vendorValues.get(key));
    }

    @Override
    public String lastApplied() {
        return resolution().inputs.lastApplied().map(Source::text).orElse("");
    }

    @Override
    public String lastApplied(DeviceType type) {
        return resolution().lastApplied(type.name()).map(Source::text).orElse("");
    }

    @Override
    public List<Setting> values() {
        return resolution().overview();
    }

    @Override
    public List<Setting> values(DeviceType type) {
        return List.copyOf(resolution().of(type.name()).byKey.values());
    }

    @Override
    public Setting get(DeviceType type, String key) {
        Map<String, EffectiveValue> values = resolution().of(type.name()).byKey;
        Setting setting = values.get(key);
        if (setting == null) {
            throw new BadArgumentException("The type " + type + " has no setting " + Mistake.quote(key) + "."
                    + Suggestions.nearest(key, values.keySet())
                            .map(name -> " Did you mean '" + name + "'?")
                            .orElse(""));
        }
        return setting;
    }

    @Override
    public List<String> warnings() {
        return resolution().diagnostics.warnings();
    }

    private Resolution resolution() {
        return Objects.requireNonNull(current.get());
    }

    private void update(UnaryOperator<Resolution> step) {
        Resolution before;
        do {
            before = resolution();
        } while (!advance(before, step.apply(before)));
    }

    /** Does nothing, and returns false, if another thread's change came first. */
    private boolean advance(Resolution before, Resolution after) {
        after.prepareToReplace(before);
        if (!current.compareAndSet(before, after)) {
            return false;
        }
        announce(before, after);
        return true;
    }

    private void announce(Resolution before, Resolution after) {
        Listener told = listener;
        if (told != null && !(before.inputs.isBlank() && after.inputs.isBlank())) {
            Set<String> known = new HashSet<>(before.diagnostics.warnings());
            after.diagnostics.warnings().stream()
                    .filter(warning -> !known.contains(warning))
                    .forEach(told::warn);
            told.changed(type -> !before.of(type.name()).cache.equals(after.of(type.name()).cache));
        }
    }

    private static void addIfSet(List<Source> sources, String name, @Nullable String text) {
        if (text != null) {
            sources.add(new Source(name, text));
        }
    }

    private static List<Assignment> parse(Source source) {
        try {
            return List.copyOf(Parser.parse(source));
        } catch (Mistake mistake) {
            throw new BadArgumentException(source.at(mistake.position) + mistake.getMessage(), mistake);
        }
    }

    private static void refuse(String message) {
        throw new BadArgumentException(message);
    }
}
