package io.accelport.plugin.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Finds the copy of a library that other code in the process has loaded, such as the one in a PyTorch wheel. */
final class LoadedCopies {
    private LoadedCopies() {}

    /** Lists the mapped files whose names begin like one of these. It loads no native code. */
    static List<String> resembling(List<String> names) {
        List<String> stems = names.stream()
                .map(name -> "/" + name.replaceFirst("\\.so.*", ""))
                .toList();
        try (InputStream maps = new FileInputStream("/proc/self/maps")) {
            return new String(maps.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> stems.stream().anyMatch(stem -> line.startsWith(stem, line.lastIndexOf('/'))))
                    .map(line -> line.substring(line.indexOf('/')))
                    .distinct()
                    .toList();
        } catch (IOException notLinux) {
            return List.of();
        }
    }

    /** Lists the files that the system's loader knows by these names, which need not be the files' own. */
    static List<String> named(List<String> names, Binding binding) {
        List<String> files = new ArrayList<>();
        List<String> mapped = resembling(names);
        for (String name : names) {
            for (String file : mapped) {
                if (SystemLoader.of(binding).areOneLoadedLibrary(name, file)) {
                    files.add(file);
                }
            }
        }
        return files;
    }
}
