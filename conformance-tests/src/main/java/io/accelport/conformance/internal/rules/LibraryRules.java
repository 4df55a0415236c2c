package io.accelport.conformance.internal.rules;

import io.accelport.conformance.internal.rig.Expect;
import io.accelport.conformance.internal.rig.Inapplicable;
import io.accelport.conformance.internal.rig.Rig;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.kernel.LibraryHandles;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

final class LibraryRules {
    static final Chapter CHAPTER = Chapter.of(
            "Library handles",
            new Rule("B1", "The libraries have lower-case names, the same ones each time", LibraryRules::names),
            new Rule(
                    "B2",
                    "Each stream gets a handle of its own, or `BackendUnavailableException` if the library is missing",
                    LibraryRules::handles));

    private LibraryRules() {}

    private static void names(Rig rig) {
        LibraryHandles handles = rig.capability(LibraryHandles.class);
        Set<String> names = new TreeSet<>(handles.libraries());
        Expect.that(!names.isEmpty(), "a library, or else no such capability", "there is none");
        for (String name : names) {
            Expect.that(
                    !name.isBlank() && name.equals(name.toLowerCase(Locale.ROOT)),
                    "a lower-case name",
                    "it is '" + name + "'");
        }
        Expect.same("the libraries", names, new TreeSet<>(handles.libraries()));
    }

    private static void handles(Rig rig) {
        LibraryHandles handles = rig.capability(LibraryHandles.class);
        StringBuilder missing = new StringBuilder("No library is installed.");
        boolean any = false;
        for (String library : new TreeSet<>(handles.libraries())) {
            try {
                long first = create(rig, handles, library);
                long second = create(rig, handles, library);
                Expect.that(first != second, "two " + library + " handles", "both are " + Expect.hex(first));
                any = true;
            } catch (BackendUnavailableException e) {
                missing.append(' ').append(e.getMessage());
            }
        }
        rig.device().expectWorking("beside library handles");
        if (!any) {
            throw Inapplicable.here(missing.toString());
        }
    }

    private static long create(Rig rig, LibraryHandles handles, String library) {
        long handle = handles.createHandle(0, rig.device().newStream(), library);
        rig.session().atEnd(() -> handles.destroyHandle(0, library, handle));
        return handle;
    }
}
