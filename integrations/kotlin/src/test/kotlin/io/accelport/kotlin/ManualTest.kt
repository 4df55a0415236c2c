package io.accelport.kotlin

import java.nio.file.Path
import kotlin.io.path.listDirectoryEntries
import kotlin.io.path.readText
import kotlin.io.path.writeLines
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.io.TempDir

class ManualTest {
    @Test
    fun `every Kotlin block compiles`(@TempDir folder: Path) {
        val block = Regex("^```kotlin\\n(.*?)^```", setOf(RegexOption.DOT_MATCHES_ALL, RegexOption.MULTILINE))
        val pages = Path.of(System.getProperty("accelport.root"), "docs").listDirectoryEntries("*.md")
        val functions =
            pages
                .flatMap { block.findAll(it.readText()) }
                .mapIndexed { index, match ->
                    "suspend fun block$index(device: Device, stream: DeviceStream, values: FloatArray) {\n${match.groupValues[1]}}"
                }
        val imports = listOf("io.accelport.kotlin", "io.accelport.runtime", "kotlinx.coroutines").map { "import $it.*" }

        val compilation = compile(folder.resolve("Blocks.kt").writeLines(imports + functions))

        assertThat(functions).isNotEmpty()
        assertThat(compilation.status).describedAs(compilation.output).isZero()
    }
}
