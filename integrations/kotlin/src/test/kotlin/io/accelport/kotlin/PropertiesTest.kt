package io.accelport.kotlin

import com.tngtech.archunit.core.importer.ClassFileImporter
import com.tngtech.archunit.core.importer.ImportOption.DoNotIncludeTests
import io.accelport.spi.Capability
import java.lang.reflect.Method
import java.lang.reflect.Modifier
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class PropertiesTest {
    private val packages =
        Regex(
            """io\.accelport\.(spi|spi\.kernel|registry|allocator|runtime|runtime\.plan|transport(\.pipe|\.collective)?)"""
        )

    private val hidden = Regex(".*/(internal|plugin|dlpack|langchain4j|lucene)/.*").toPattern()

    /** Builders, and what a plugin implements. */
    private val typesLeftOut =
        Regex(".*(Builder|Hooks?|Provider|Converter)|Backend|(Pipe|Communicator)?Options|LaunchArguments|JavaKernel")

    /** These do work or make something new, so they stay functions. */
    private val actions =
        Regex(
            "toString|hashCode|(is|get|new|with|as)[A-Z].*|guard|retain|completion|record|recordTimed|snapshot|checkpoint|" +
                "route|use|ready|nextChunk|deserialize|accept|preferredDevice|recordTimeline|closeGracefully"
        )

    @Test
    fun `each accessor of the Java API has a property`() {
        val classes =
            ClassFileImporter()
                .withImportOption(DoNotIncludeTests())
                .withImportOption { !it.matches(hidden) }
                .importPackages("io.accelport")
                .map { it.reflect() }
        val properties =
            classes
                .filter { it.packageName.startsWith("io.accelport.kotlin") }
                .flatMap { it.declaredMethods.asList() }
                .filter { it.name.startsWith("get") && it.parameterCount == 1 }
                .groupBy({ it.name.drop(3).replaceFirstChar(Char::lowercase) }, { it.parameterTypes[0] })
        val accessors = classes.filter(::isForFrameworks).flatMap { it.declaredMethods.filter(::isAccessor) }

        val missing = accessors.filter { method ->
            properties[method.name].orEmpty().none { it.isAssignableFrom(method.declaringClass) }
        }

        assertThat(accessors).hasSizeGreaterThan(200)
        assertThat(missing).isEmpty()
    }

    private fun isForFrameworks(type: Class<*>) =
        packages.matches(type.packageName) &&
            generateSequence(type) { it.enclosingClass }.all { Modifier.isPublic(it.modifiers) } &&
            !type.isRecord &&
            !typesLeftOut.matches(type.simpleName) &&
            !Capability::class.java.isAssignableFrom(type)

    private fun isAccessor(method: Method) =
        Modifier.isPublic(method.modifiers) &&
            !Modifier.isStatic(method.modifiers) &&
            !method.isSynthetic &&
            method.parameterCount == 0 &&
            method.returnType != Void.TYPE &&
            !actions.matches(method.name)
}
