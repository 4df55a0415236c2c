package io.accelport.conformance.internal.rules;

import io.accelport.spi.BadArgumentException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** All the rules, in the order in which a new plugin should come to pass them. */
public final class Rules {
    public static final List<Chapter> CHAPTERS = List.of(
            LifeCycleRules.CHAPTER,
            GuardRules.CHAPTER,
            MemoryRules.CHAPTER,
            CopyRules.CHAPTER,
            StreamRules.CHAPTER,
            EventRules.CHAPTER,
            ConfigHookRules.CHAPTER,
            TransportRules.CHAPTER,
            PinnedRules.CHAPTER,
            VirtualMemoryRules.CHAPTER,
            PeerRules.CHAPTER,
            IpcRules.CHAPTER,
            OptionalCallRules.CHAPTER,
            KernelRules.CHAPTER,
            PortableRules.CHAPTER,
            LimitRules.CHAPTER,
            AssertionRules.CHAPTER,
            LibraryRules.CHAPTER,
            MatrixRules.CHAPTER,
            GraphRules.CHAPTER,
            CollectiveRules.CHAPTER,
            HandoverRules.CHAPTER,
            GeneratedRules.CHAPTER,
            LeakRules.CHAPTER,
            // Last, because a device may stay lost for the rest of the process.
            LostDeviceRules.CHAPTER);

    public static final List<Rule> ALL =
            CHAPTERS.stream().flatMap(chapter -> chapter.rules().stream()).toList();

    private Rules() {}

    /**
     * Returns the rules that a list of ids and chapter letters names, such as {@code E4,S}; all for an empty one.
     *
     * @throws BadArgumentException if an entry names nothing
     */
    public static List<Rule> select(String selection) {
        List<String> wanted = Arrays.stream(selection.split("[,\\s]+", -1))
                .filter(entry -> !entry.isEmpty())
                .toList();
        for (String entry : wanted) {
            if (ALL.stream().noneMatch(rule -> names(entry, rule))) {
                throw new BadArgumentException("There is no rule or chapter '" + entry
                        + "'. Give a rule such as E4, or a chapter's letter such as E.");
            }
        }
        return wanted.isEmpty()
                ? ALL
                : ALL.stream()
                        .filter(rule -> wanted.stream().anyMatch(entry -> names(entry, rule)))
                        .toList();
    }

    /** Returns how many of the rules run generated programs, and so share the time of a longer search. */
    public static long generated(List<Rule> rules) {
        return rules.stream().filter(GeneratedRules.CHAPTER.rules()::contains).count();
    }

    private static boolean names(String entry, Rule rule) {
        return entry.equalsIgnoreCase(rule.id())
                || entry.equalsIgnoreCase(rule.id().substring(0, 1));
    }

    public static Optional<Rule> find(String id) {
        return ALL.stream().filter(rule -> rule.id().equalsIgnoreCase(id)).findFirst();
    }
}
