package io.accelport.plugin.support;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import java.io.File;
import java.io.FileNotFoundException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Describes where a library may be, and opens the first copy that loads. Make one for each use; it is not thread-safe.
 *
 * <p>The backend's option {@code library} names the exact file and turns the search off. Otherwise the order is: {@link
 * #beside} another library, a copy that the process has loaded already, the vendor's {@link #home} variables, the user's
 * library path, then the best name in the system's folders and the vendor's usual {@link #folders}. Until a file is found, nothing native is loaded.
 */
public final class LibrarySearch {
    private final String type;
    private final String description;
    private final List<String> names = new ArrayList<>();
    private final List<String> neighbours = new ArrayList<>();
    private final List<String> homeFolders = new ArrayList<>();
    private final List<String> unsetHomes = new ArrayList<>();
    private final List<String> usualFolders = new ArrayList<>();
    private String option = "library";
    private String remedy;
    private boolean keepLoaded;

    private LibrarySearch(String type, String description) {
        this.type = type;
        this.description = description;
        this.remedy = "Install " + description + ".";
    }

    /**
     * Starts a search.
     *
     * @param type the backend's device type, which messages use to name its variables
     * @param description what the library is, to fit inside a sentence: {@code "the Acme driver"}
     */
    public static LibrarySearch of(String type, String description) {
        return new LibrarySearch(type, description);
    }

    /** Adds file names for Linux, best first. */
    public LibrarySearch linux(String... fileNames) {
        return namesOn(OperatingSystem.LINUX, fileNames);
    }

    /** Adds file names for Windows, best first. */
    public LibrarySearch windows(String... fileNames) {
        return namesOn(OperatingSystem.WINDOWS, fileNames);
    }

    /** Adds file names for macOS, best first. */
    public LibrarySearch macOs(String... fileNames) {
        return namesOn(OperatingSystem.MAC_OS, fileNames);
    }

    private LibrarySearch namesOn(OperatingSystem system, String... fileNames) {
        if (system == OperatingSystem.CURRENT) {
            names.addAll(List.of(fileNames));
        }
        return this;
    }

    /** Looks in these subfolders, or with none in the folder itself, of the folder that an environment variable names. */
    public LibrarySearch home(String variable, String... subfolders) {
        String home = asTyped(System.getenv().getOrDefault(variable, ""));
        if (home.isEmpty()) {
            unsetHomes.add(variable + " (not set)");
        } else if (subfolders.length == 0) {
            homeFolders.add(home);
        } else {
            for (String subfolder : subfolders) {
                homeFolders.add(home + File.separator + subfolder);
            }
        }
        return this;
    }

    /** Adds the folders where the vendor usually installs it. */
    public LibrarySearch folders(String... folders) {
        usualFolders.addAll(List.of(folders));
        return this;
    }

    /**
     * Also looks, after the usual folders, where conda and pip install libraries: in the active conda environment, and in
     * the packages of the active Python environment and of the user.
     *
     * @param packageFolders the folders inside {@code site-packages}, such as {@code nvidia/cublas/lib}
     * @since 0.2
     */
    public LibrarySearch condaAndPip(String... packageFolders) {
        return folders(PythonEnvironments.libraryFolders(System.getenv(), List.of(packageFolders))
                .toArray(String[]::new));
    }

    /** Looks first in the folder of a library that is already open, so that both come from one installation. */
    public LibrarySearch beside(DriverLibrary other) {
        String folder = new File(other.location()).getParent();
        if (folder != null) {
            neighbours.add(folder);
        }
        return this;
    }

    /** Takes the exact file from another option than {@code library}, such as {@code blas_library} for a second one. */
    public LibrarySearch option(String name) {
        option = name;
        return this;
    }

    /** Sets the sentence that tells people how to get the library. */
    public LibrarySearch remedy(String sentence) {
        remedy = sentence;
        return this;
    }

    /** Leaves the library mapped until the process ends, for a driver whose threads or exit handlers outlive its use. */
    public LibrarySearch keepLoaded() {
        keepLoaded = true;
        return this;
    }

    /** Tells whether {@link #open} has a file to try. It loads nothing, so that file may yet fail to load. */
    public boolean hasCandidate(BackendContext context) {
        String exact = exact(context);
        if (!exact.isEmpty()) {
            return !isPath(exact) || isFile(exact);
        }
        // Asking the system's loader comes last, since that starts the binding if a file of such a name is mapped.
        return !candidates(List.of()).isEmpty()
                || !LoadedCopies.named(names, Binding.chosenBy(context)).isEmpty();
    }

    /**
     * Tries to load a library that another library loads by itself, to learn why that fails.
     *
     * @param location a path, or a name for the system's loader to find
     * @return the loader's own words, or nothing if the library loads, in which case it stays loaded
     * @since 0.2
     */
    public static Optional<String> whyUnloadable(String location, BackendContext context) {
        try {
            DriverLibrary.open(location, Binding.chosenBy(context), true).close();
            return Optional.empty();
        } catch (SystemLoader.Refusal refusal) {
            return Optional.ofNullable(refusal.getMessage());
        }
    }

    /**
     * Loads the library, with its symbols kept out of the process's global scope.
     *
     * @throws BackendUnavailableException with the cause, the places tried and the remedy
     */
    public DriverLibrary open(BackendContext context) {
        Binding binding = Binding.chosenBy(context);
        String exact = exact(context);
        if (!exact.isEmpty()) {
            return openExactly(exact, binding);
        }
        List<String> tried = new ArrayList<>();
        String firstCause = null;
        for (String candidate : candidates(LoadedCopies.named(names, binding))) {
            try {
                return DriverLibrary.open(candidate, binding, keepLoaded);
            } catch (SystemLoader.Refusal refusal) {
                tried.add(firstCause == null ? candidate : candidate + " (" + refusal.getMessage() + ")");
                firstCause = firstCause == null ? refusal.getMessage() : firstCause;
            }
        }
        if (firstCause != null) {
            throw unloadable(firstCause, tried);
        }
        throw notFound();
    }

    private DriverLibrary openExactly(String exact, Binding binding) {
        if (isPath(exact) && !isFile(exact)) {
            throw new BackendUnavailableException(
                    "Cannot find " + description + ": the option '" + option + "' (" + variable() + ") names "
                            + (new File(exact).isDirectory() ? "a folder." : "a file that does not exist."),
                    List.of(exact),
                    "Name the library's file, or unset it to search.",
                    new FileNotFoundException(exact));
        }
        String location = isPath(exact) ? new File(exact).getAbsolutePath() : exact;
        try {
            return DriverLibrary.open(location, binding, keepLoaded);
        } catch (SystemLoader.Refusal refusal) {
            throw unloadable(refusal.getMessage(), List.of(location));
        }
    }

    private BackendUnavailableException unloadable(@Nullable String cause, List<String> tried) {
        return new BackendUnavailableException(
                "Cannot load " + description + ": " + cause + ".",
                tried,
                "If a library that it needs is missing, install that or add its folder to "
                        + OperatingSystem.CURRENT.pathVariable() + "; or set " + variable()
                        + " to the full path of a working copy.",
                new SystemLoader.Refusal(String.valueOf(cause)));
    }

    private BackendUnavailableException notFound() {
        String override = "set " + variable() + " to its file.";
        if (names.isEmpty()) {
            return new BackendUnavailableException("No file name is known for " + description + " on "
                    + System.getProperty("os.name") + ". If it is installed, " + override);
        }
        List<String> tried = new ArrayList<>(neighbours);
        tried.addAll(homeFolders);
        tried.addAll(unsetHomes);
        tried.add(OperatingSystem.CURRENT.pathVariable() + " and the system's library folders");
        tried.addAll(usualFolders);
        return new BackendUnavailableException(
                "Cannot find " + description + " (" + String.join(" or ", names) + ").",
                tried,
                remedy + " If it is installed elsewhere, " + override,
                null);
    }

    private Set<String> candidates(List<String> loaded) {
        List<String> files = new ArrayList<>();
        addFiles(files, neighbours);
        files.addAll(loaded);
        addFiles(files, homeFolders);
        addFiles(files, OperatingSystem.CURRENT.userFolders());
        List<String> installed = new ArrayList<>(OperatingSystem.CURRENT.registeredFiles(names));
        addFiles(installed, OperatingSystem.CURRENT.systemFolders());
        addFiles(installed, usualFolders);
        // Nobody chose among these, so a distribution's old release must not hide the vendor's newer one.
        installed.sort(Comparator.comparing(file -> names.indexOf(new File(file).getName())));
        files.addAll(installed);

        Set<Path> seen = new LinkedHashSet<>();
        Set<String> candidates = new LinkedHashSet<>();
        for (String file : files) {
            if (isFile(file) && seen.add(OperatingSystem.realPath(file))) {
                candidates.add(new File(file).getAbsolutePath());
            }
        }
        return candidates;
    }

    private void addFiles(List<String> files, List<String> folders) {
        for (String folder : folders) {
            for (String name : names) {
                files.add(new File(folder, name).getPath());
            }
        }
    }

    private String exact(BackendContext context) {
        return asTyped(context.option(option).orElse(""));
    }

    private String variable() {
        return ("ACCELPORT_" + type + "_" + option)
                .toUpperCase(Locale.ROOT)
                .replace('.', '_')
                .replace('-', '_');
    }

    /** Does what a shell would have done to a value that came from a file of variables instead. */
    private static String asTyped(String value) {
        String text = value.strip();
        if (text.length() >= 2
                && (text.charAt(0) == '"' || text.charAt(0) == '\'')
                && text.charAt(text.length() - 1) == text.charAt(0)) {
            text = text.substring(1, text.length() - 1);
        }
        return text.startsWith("~/") ? System.getProperty("user.home") + text.substring(1) : text;
    }

    /** A bare file name is left to the system's loader. */
    private static boolean isPath(String location) {
        return location.indexOf('/') >= 0 || location.indexOf(File.separatorChar) >= 0;
    }

    private static boolean isFile(String location) {
        try {
            return Files.isRegularFile(Path.of(location));
        } catch (InvalidPathException e) {
            return false;
        }
    }
}
