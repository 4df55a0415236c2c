package io.accelport.registry.internal.table;

import io.accelport.registry.internal.discovery.PluginCopy;
import io.accelport.registry.internal.discovery.ScanResult;
import org.jspecify.annotations.Nullable;

/**
 * What a rollback goes back to: the candidate that served before the active one or, once an update has replaced that, its
 * private jar. Keeping the file and not the provider lets the class loader go. The slot's lock guards it.
 */
final class Predecessor {
    private static final String RESTORED = " (rolled back to a private copy)";

    private @Nullable Candidate installed;
    private @Nullable Archive archive;

    private record Archive(PluginCopy copy, String provider, String source) {}

    /** Notes a swap. A plugin that merely starts again leaves the earlier release in the archive. */
    void swapped(Candidate from, Candidate to) {
        PluginCopy before = copyOf(from);
        PluginCopy after = copyOf(to);
        if (before == null || after == null || !before.hasSameBytesAs(after)) {
            forget();
        }
        installed = from;
    }

    /** To be called before a candidate is deleted. */
    void leaving(Candidate candidate, boolean replaced) {
        if (candidate != installed) {
            return;
        }
        installed = null;
        ScanResult origin = candidate.scanResult();
        PluginCopy copy = copyOf(candidate);
        if (replaced && archive == null && origin != null && copy != null) {
            copy.retain();
            archive = new Archive(copy, origin.name(), origin.source().replace(RESTORED, "") + RESTORED);
        }
    }

    @Nullable
    Candidate installed() {
        return installed;
    }

    /** Loads the archived provider anew, if there is one. */
    @Nullable
    ScanResult restore() {
        if (archive == null) {
            return null;
        }
        ScanResult wanted = null;
        for (ScanResult found : archive.copy().load(archive.source())) {
            if (wanted == null && found.name().equals(archive.provider())) {
                wanted = found;
            } else {
                found.release().run();
            }
        }
        return wanted;
    }

    void forget() {
        if (archive != null) {
            archive.copy().release();
        }
        archive = null;
        installed = null;
    }

    private static @Nullable PluginCopy copyOf(Candidate candidate) {
        ScanResult origin = candidate.scanResult();
        return origin == null ? null : origin.copy();
    }
}
