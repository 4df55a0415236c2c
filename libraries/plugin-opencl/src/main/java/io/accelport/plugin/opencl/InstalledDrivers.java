package io.accelport.plugin.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.plugin.support.LibrarySearch;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The drivers that are registered with the ICD loader, which passes over one that does not load without a word. */
final class InstalledDrivers {
    /** A library, and the file or variable that names it. */
    private record Entry(String library, String source) {}

    private final List<Entry> entries = new ArrayList<>();

    /** Reads what both Khronos's loader and ocl-icd read. */
    InstalledDrivers() {
        variable("OCL_ICD_FILENAMES").stream()
                .flatMap(list -> Stream.of(list.split(File.pathSeparator, -1)))
                .filter(library -> !library.isEmpty())
                .forEach(library -> entries.add(new Entry(library, "OCL_ICD_FILENAMES")));
        String usual = variable("OPENCL_VENDOR_PATH").orElse("/etc/OpenCL/vendors");
        Optional<String> chosen = variable("OCL_ICD_VENDORS");
        File place = new File(chosen.orElse(usual));
        File[] files = place.listFiles((folder, name) -> name.endsWith(".icd"));
        if (files != null) {
            Arrays.stream(files).sorted().forEach(this::read);
        } else if (place.getName().endsWith(".icd")) {
            read(place.exists() ? place : new File(usual, place.getPath()));
        } else if (chosen.isPresent()) {
            entries.add(new Entry(chosen.get(), "OCL_ICD_VENDORS"));
        }
    }

    private static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
    }

    private void read(File file) {
        try {
            new String(Files.readAllBytes(file.toPath()), UTF_8)
                    .lines()
                    .findFirst()
                    .filter(line -> !line.isBlank())
                    .ifPresent(library -> entries.add(new Entry(library, file.getPath())));
        } catch (IOException unreadable) {
            // Then the ICD loader could not read it either, and there is no library to ask about.
        }
    }

    int count() {
        return entries.size();
    }

    /** Gives the system loader's own words for each driver that it refuses. */
    List<String> refusals(BackendContext context) {
        List<String> refusals = new ArrayList<>();
        for (Entry entry : entries) {
            LibrarySearch.whyUnloadable(entry.library(), context)
                    .ifPresent(cause -> refusals.add("the driver in " + entry.source() + " does not load: " + cause));
        }
        return refusals;
    }

    /** Adds the refusals, if there are any, to the reason why no device was found. */
    BackendUnavailableException explain(BackendUnavailableException noDevice, BackendContext context) {
        List<String> refusals = refusals(context);
        return refusals.isEmpty()
                ? noDevice
                : new BackendUnavailableException(
                        "OpenCL has no usable device, and " + String.join("; ", refusals) + ". "
                                + noDevice.getMessage(),
                        noDevice);
    }
}
