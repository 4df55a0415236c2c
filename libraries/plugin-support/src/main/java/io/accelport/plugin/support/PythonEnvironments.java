package io.accelport.plugin.support;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Where conda and pip put native libraries, worked out without starting Python. */
final class PythonEnvironments {
    private PythonEnvironments() {}

    /** Returns the folders that exist, those of the active environment first. */
    static List<String> libraryFolders(Map<String, String> variables, List<String> packageFolders) {
        List<File> folders = new ArrayList<>();
        List<File> sites = new ArrayList<>();
        for (File prefix : paths(variables, "VIRTUAL_ENV", "CONDA_PREFIX")) {
            folders.addAll(List.of(new File(prefix, "lib"), new File(prefix, "Library/bin")));
            sites.addAll(sitePackages(prefix));
        }
        sites.addAll(paths(variables, "PYTHONPATH"));
        for (File home : paths(variables, "HOME")) {
            sites.addAll(sitePackages(new File(home, ".local")));
        }
        for (File programs : paths(variables, "PATH")) {
            if (new File(programs, "python3").isFile()) {
                sites.addAll(sitePackages(programs.getParentFile()));
            }
        }
        sites.addAll(sitePackages(new File("/usr/local")));
        for (File site : sites) {
            packageFolders.forEach(folder -> folders.add(new File(site, folder)));
        }
        return folders.stream()
                .filter(File::isDirectory)
                .map(File::getPath)
                .distinct()
                .toList();
    }

    /** Leaves out relative paths, so that a library is never picked up from the working folder. */
    private static List<File> paths(Map<String, String> variables, String... names) {
        return Arrays.stream(names)
                .flatMap(name -> Arrays.stream(variables.getOrDefault(name, "").split(File.pathSeparator, -1)))
                .map(File::new)
                .filter(File::isAbsolute)
                .toList();
    }

    private static List<File> sitePackages(File prefix) {
        File[] versions = new File(prefix, "lib").listFiles((folder, name) -> name.startsWith("python3"));
        return Stream.concat(
                        Stream.ofNullable(versions).flatMap(Arrays::stream).sorted(),
                        Stream.of(new File(prefix, "Lib")))
                .flatMap(version -> Stream.of(new File(version, "site-packages"), new File(version, "dist-packages")))
                .toList();
    }
}
