package io.accelport.cli.replay;

import static io.accelport.spi.ByteSizes.format;

import io.accelport.allocator.MemoryStats;
import io.accelport.allocator.internal.cache.CachingAllocator;
import io.accelport.allocator.internal.page.Page;
import io.accelport.cli.replay.simulation.Observer;
import io.accelport.cli.replay.simulation.Outcome;
import io.accelport.cli.replay.simulation.RecordedReplay;
import io.accelport.cli.terminal.Text;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills a report page during a second run. The first one found the peaks, so this one knows them when it sees them. */
final class ReportObserver implements Observer {
    private final Page page;
    private final RunResult first;

    /** The recorded failure, if the run is the recorded one and so has a place for it. */
    private final @Nullable Diagnosis failure;

    private boolean sawPeakRequested;
    private boolean sawPeakReserved;

    ReportObserver(Summary summary) {
        first = summary.result();
        Outcome outcome = first.outcome();
        String name = String.valueOf(summary.file().getFileName());
        page = new Page(
                "Memory of " + name, summary.setUp() + ". Settings: " + first.name() + ". " + summary.rules() + ".");
        Diagnosis diagnosis = summary.diagnosis();
        if (diagnosis != null) {
            diagnosis.addTo(page);
        }
        failure =
                diagnosis != null && diagnosis.ranOut() && first.replay() instanceof RecordedReplay ? diagnosis : null;
        Stream.of(summary.shortage(), summary.mismatch())
                .filter(Objects::nonNull)
                .forEach(page::alarm);
        page.figure("Peak reserved", format(outcome.peakReserved()));
        page.figure("Peak requested", format(outcome.peakRequested()));
        page.figure("Reserved / requested", first.overhead());
        page.figure("Driver allocations", Text.count(outcome.stats().driverAllocations()));
        page.figure("Driver frees", Text.count(outcome.stats().driverFrees()));
        page.figure("Retries", Text.count(outcome.stats().allocationRetries()));
    }

    Page page() {
        return page;
    }

    @Override
    public void started(CachingAllocator allocator) {
        showFailureIfDue();
    }

    private void showFailureIfDue() {
        if (failure != null && failure.position() == page.timeline().events()) {
            page.moment("Out of memory", failure.state().segments());
            page.featureLatestMoment();
        }
    }

    @Override
    public void afterEvent(CachingAllocator allocator) {
        MemoryStats stats = allocator.stats();
        long reserved = stats.reservedBytes().current();
        long requested = stats.requestedBytes().current();
        page.timeline().add(reserved, requested);
        boolean peakRequested =
                !sawPeakRequested && requested >= first.outcome().peakRequested();
        boolean peakReserved = !sawPeakReserved && reserved >= first.outcome().peakReserved();
        if (peakRequested || peakReserved) {
            String peaks =
                    peakRequested && peakReserved ? "reserved and requested" : peakReserved ? "reserved" : "requested";
            page.moment("Peak " + peaks, allocator.snapshot().segments());
        }
        if (peakReserved && failure == null) {
            page.featureLatestMoment();
        }
        sawPeakRequested |= peakRequested;
        sawPeakReserved |= peakReserved;
        showFailureIfDue();
    }

    @Override
    public void finished(CachingAllocator allocator) {
        page.moment(first.fits() ? "End" : "Out of memory", allocator.snapshot().segments());
        if (!first.fits()) {
            page.featureLatestMoment();
        }
    }
}
