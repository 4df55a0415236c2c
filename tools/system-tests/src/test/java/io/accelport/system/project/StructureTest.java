package io.accelport.system.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.accelport.runtime.MemoryPool;
import java.util.List;
import org.junit.jupiter.api.Test;

class StructureTest {
    private static final JavaClasses PROJECT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.accelport");

    @Test
    void noPackageIsInACycle() {
        slices().matching("io.accelport.(**)").should().beFreeOfCycles().check(PROJECT);
    }

    /** Kotlin would call such a method for {@code handle.use { }}, and so never close the handle. */
    @Test
    void nothingCloseableHasAUseThatTakesOneLambda() {
        List<JavaMethod> uses = PROJECT.stream()
                .filter(type -> type.isAssignableTo(AutoCloseable.class))
                .flatMap(type -> type.getAllMethods().stream())
                .filter(method -> method.getName().equals("use")
                        && method.getRawParameterTypes().size() == 1)
                .filter(method -> method.getRawParameterTypes().get(0).isInterface())
                .toList();

        assertThat(uses)
                .as("only the released method, which cannot be removed")
                .singleElement()
                .matches(method -> method.getOwner().isEquivalentTo(MemoryPool.class))
                .matches(method -> method.isAnnotatedWith(Deprecated.class));
    }

    @Test
    void noPluginSeesTheCore() {
        noClasses()
                .that()
                .resideInAPackage("io.accelport.plugin..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.accelport.registry..", "io.accelport.allocator..", "io.accelport.runtime..")
                .check(PROJECT);
    }
}
