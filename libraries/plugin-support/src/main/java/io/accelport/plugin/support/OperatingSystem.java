package io.accelport.plugin.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Where a system's loader looks for libraries, worked out in Java so that a fruitless search loads no native code. */
enum OperatingSystem {
    LINUX("LD_LIBRARY_PATH"),
    MAC_OS("DYLD_LIBRARY_PATH"),
    WINDOWS("PATH");

    static final OperatingSystem CURRENT = named(System.getProperty("os.name", ""));

    private final String pathVariable;

    OperatingSystem(String pathVariable) {
        this.pathVariable = pathVariable;
    }

    private static OperatingSystem named(String name) {
        return name.startsWith("Windows") ? WINDOWS : name.startsWith("Mac") ? MAC_OS : LINUX;
    }

    String pathVariable() {
        return pathVariable;
    }

    /** Returns the folders that the user has put before the system's. */
    List<String> userFolders() {
        List<String> folders = split(System.getProperty("jna.library.path", ""));
        if (this == WINDOWS) {
            // Windows itself prefers this folder to PATH, and display drivers live there.
            folders.add(System.getenv().getOrDefault("SystemRoot", "C:\\Windows") + "\\System32");
        }
        folders.addAll(split(System.getenv().getOrDefault(pathVariable, "")));
        return folders;
    }

    List<String> systemFolders() {
        List<String> folders = split(System.getProperty("java.library.path", ""));
        if (this == LINUX) {
            String cpu = System.getProperty("os.arch", "").replace("amd64", "x86_64");
            folders.addAll(List.of("/usr/lib/" + cpu + "-linux-gnu", "/usr/lib64", "/lib64", "/usr/lib", "/lib"));
        }
        if (this != WINDOWS) {
            folders.add("/usr/local/lib");
        }
        return folders;
    }

    /** Returns the files of these names that ldconfig has registered. Each format of its cache holds them as C strings. */
    List<String> registeredFiles(List<String> names) {
        if (this != LINUX) {
            return List.of();
        }
        String cache;
        try (InputStream in = new FileInputStream("/etc/ld.so.cache")) {
            cache = new String(in.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            return List.of();
        }
        List<String> files = new ArrayList<>();
        for (String name : names) {
            String ending = "/" + name + "\0";
            for (int at = cache.indexOf(ending); at >= 0; at = cache.indexOf(ending, at + 1)) {
                files.add(cache.substring(cache.lastIndexOf('\0', at) + 1, at + ending.length() - 1));
            }
        }
        return files;
    }

    static Path realPath(String file) {
        try {
            return Path.of(file).toRealPath();
        } catch (IOException e) {
            return Path.of(file);
        }
    }

    /** Leaves out the working folder, which a stray separator would name: a driver is never picked up from there. */
    private static List<String> split(String path) {
        List<String> folders = new ArrayList<>();
        for (String folder : path.split(File.pathSeparator, -1)) {
            if (!folder.isBlank() && !folder.equals(".")) {
                folders.add(folder);
            }
        }
        return folders;
    }
}
