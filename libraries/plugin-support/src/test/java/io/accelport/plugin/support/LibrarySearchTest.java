package io.accelport.plugin.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendUnavailableException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LibrarySearchTest {
    private static final BackendContext NO_OPTIONS = BackendContext.of(Map.of());

    @TempDir
    Path folder;

    private static LibrarySearch acme() {
        return LibrarySearch.of("acme", "the Acme driver")
                .linux("libacme.so.2", "libacme.so.1")
                .windows("acme.dll")
                .home("ACME_HOME", "lib64", "lib");
    }

    private static BackendContext library(Object value) {
        return BackendContext.of(Map.of("library", value.toString()));
    }

    private Path empty(String name, String... flags) throws Exception {
        return Probes.compile(folder.resolve(name), "int one(void) { return 1; }", flags);
    }

    private static String locationOf(LibrarySearch search, BackendContext context) {
        try (DriverLibrary library = search.open(context)) {
            return library.location();
        }
    }

    static final class Search {
        public static void main(String[] args) {
            try {
                System.out.println("found " + locationOf(acme().folders(System.getProperty("usual")), NO_OPTIONS));
            } catch (BackendUnavailableException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    @Test
    void theHomeVariableComesBeforeTheLibraryPathAndThatBeforeTheUsualFolders() throws Exception {
        Path home = empty("my home/lib/libacme.so.1");
        Path onPath = empty("path/libacme.so.2");
        String usual = "-Dusual=" + empty("usual/libacme.so.2").getParent();
        String path = ":" + onPath.getParent();
        assertThat(Probes.run(Search.class, Map.of("ACME_HOME", folder + "/my home/", "LD_LIBRARY_PATH", path), usual))
                .isEqualToIgnoringNewLines("found " + home);
        assertThat(Probes.run(Search.class, Map.of("LD_LIBRARY_PATH", path), usual))
                .isEqualToIgnoringNewLines("found " + onPath);
    }

    @Test
    void aCopyThatTheProcessHasLoadedComesFirstWhateverItsFileIsCalled() throws Exception {
        Path inWheel = empty("wheel/libacme-5f2e.so", "-Wl,-soname,libacme.so.1");
        Path namesake = empty("other/libacme.so.2");
        Path usual = empty("usual/libacme.so.2");
        LibrarySearch search = acme().folders(usual.getParent().toString());
        try (DriverLibrary unrelated = acme().open(library(namesake))) {
            assertThat(locationOf(search, NO_OPTIONS)).isEqualTo(usual.toString());
            try (DriverLibrary loaded = acme().open(library(inWheel))) {
                assertThat(acme().hasCandidate(NO_OPTIONS)).isTrue();
                assertThat(locationOf(search, NO_OPTIONS)).isEqualTo(inWheel.toString());
                assertThat(locationOf(search, library(usual))).isEqualTo(usual.toString());
            }
        }
        assertThat(Probes.isMapped(inWheel)).isFalse();
    }

    @Test
    void anOldReleaseInTheSystemsFoldersDoesNotHideANewerOneInTheVendors() throws Exception {
        String system = "-Djava.library.path=" + empty("system/libacme.so.1").getParent();
        Path newer = empty("usual/libacme.so.2");
        assertThat(Probes.run(Search.class, Map.of(), system, "-Dusual=" + newer.getParent()))
                .isEqualToIgnoringNewLines("found " + newer);
    }

    @Test
    void aFruitlessSearchSaysWhereItLookedAndLoadsNoBinding() throws Exception {
        assertThat(Probes.run(Search.class, Map.of(), "-Dusual=/opt/acme/lib", "-verbose:class"))
                .contains("Cannot find the Acme driver (libacme.so.2 or libacme.so.1)", "ACME_HOME (not set)")
                .contains("/opt/acme/lib", "Install the Acme driver.", "ACCELPORT_ACME_LIBRARY")
                .contains(LibrarySearch.class.getName())
                .doesNotContain("com.sun.jna", " org.objectweb.asm", "ForeignLinker");
    }

    @Test
    void aLibraryOfTheSystemIsFoundByName() {
        assertThat(locationOf(LibrarySearch.of("m", "libm").linux("libm.so.6"), NO_OPTIONS))
                .startsWith("/")
                .endsWith("/libm.so.6");
        assertThat(locationOf(acme(), library("libm.so.6"))).isEqualTo("libm.so.6");
    }

    @Test
    void aCopyThatCannotLoadGivesWayToTheNext() throws Exception {
        Path good = empty("libacme.so.1");
        Files.writeString(folder.resolve("libacme.so.2"), "not a library");
        assertThat(locationOf(acme().folders(folder.toString()), NO_OPTIONS)).isEqualTo(good.toString());
    }

    @Test
    void theOptionIsExactAndTurnsTheSearchOff() throws Exception {
        empty("libacme.so.1");
        LibrarySearch search = acme().folders(folder.toString());
        Path missing = folder.resolve("libother.so");
        assertThat(search.hasCandidate(NO_OPTIONS)).isTrue();
        assertThat(search.hasCandidate(library(missing))).isFalse();
        assertThatThrownBy(() -> search.open(library(missing)))
                .isInstanceOf(BackendUnavailableException.class)
                .hasMessageContainingAll(missing.toString(), "does not exist", "ACCELPORT_ACME_LIBRARY");
        assertThatThrownBy(() -> search.open(library(folder))).hasMessageContaining("names a folder");
    }

    @Test
    void theOptionMayBeQuotedPaddedOrBlank() throws Exception {
        Path file = empty("with space/libacme.so.1");
        assertThat(locationOf(acme(), library(" \"" + file + "\"\r"))).isEqualTo(file.toString());
        assertThat(locationOf(acme().folders(file.getParent().toString()), library(" ")))
                .isEqualTo(file.toString());
    }

    @ParameterizedTest
    @MethodSource("io.accelport.plugin.support.Probes#bindings")
    void aMissingDependencyIsGivenAsTheCause(Binding binding) throws Exception {
        Path needed = empty("gone/libneeded.so");
        Path driver = empty("libacme.so.1", "-Wl,--no-as-needed", "-L" + needed.getParent(), "-lneeded");
        assertThat(Probes.run(Search.class, Map.of(), "-Dusual=" + folder, "-Daccelport.binding=" + binding))
                .contains("Cannot load the Acme driver: libneeded.so: ", "Tried: " + driver, "LD_LIBRARY_PATH");
    }

    @Test
    void aSecondLibraryHasItsOwnOptionAndIsFoundBesideTheFirst() throws Exception {
        Path driver = empty("libacme.so.1");
        Path blas = empty("libacmeblas.so");
        try (DriverLibrary first = acme().open(library(driver))) {
            LibrarySearch search = LibrarySearch.of("acme", "Acme BLAS")
                    .linux("libacmeblas.so")
                    .option("blas_library");
            assertThatThrownBy(() -> search.open(library(driver))).hasMessageContaining("ACCELPORT_ACME_BLAS_LIBRARY");
            assertThat(locationOf(search.beside(first), library(driver))).isEqualTo(blas.toString());
        }
    }

    @Test
    void aLibraryThatMustStayIsNotUnmapped() throws Exception {
        Path driver = empty("libacme.so.1");
        acme().keepLoaded().open(library(driver)).close();
        assertThat(Probes.isMapped(driver)).isTrue();
    }

    @Test
    void theBindingFollowsTheJavaVersionUnlessItIsForced() {
        assertThat(Binding.chosenBy(BackendContext.of(Map.of("binding", "auto"))))
                .isEqualTo(Runtime.version().feature() >= 22 ? Binding.FOREIGN : Binding.JNA);
        assertThat(Binding.chosenBy(BackendContext.of(Map.of("binding", " JNA "))))
                .isEqualTo(Binding.JNA);
        assertThatThrownBy(() -> Binding.chosenBy(BackendContext.of(Map.of("binding", "jni"))))
                .hasMessageContainingAll("'jni'", "'jna'");
    }
}
