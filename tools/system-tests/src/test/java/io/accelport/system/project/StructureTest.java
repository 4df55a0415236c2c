package io.accelport.system.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class StructureTest {
    private static final JavaClasses PROJECT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.accelport");

    @Test
    void noPackageIsInACycle() {
        slices().matching("io.accelport.(**)").should().beFreeOfCycles().check(PROJECT);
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
