package io.accelport.kotlin

import java.nio.file.Path
import kotlin.io.path.listDirectoryEntries
import kotlin.io.path.readText
import kotlin.io.path.writeText
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.io.TempDir

@Tag("slow")
class ManualTest {
    private val root = Path.of(System.getProperty("accelport.root"))
    private val pages = root.resolve("docs").listDirectoryEntries("*.md") + listOf(root.resolve("README.md"))
    private val blocks = pages.flatMap { blocksOf("kotlin", it.readText()) }

    @Test
    fun `every block compiles, and each whole program prints its result`(@TempDir folder: Path) {
        val (programs, fragments) = blocks.partition { it.startsWith("import ") }
        programs.forEachIndexed { index, text -> folder.resolve("P$index.kt").writeText("package p$index\n$text") }
        val functions = fragments.mapIndexed { index, text -> "suspend fun block$index() {\n$text}\n" }
        val context = javaClass.getResource("manual-context.kt.txt")!!.readText()
        folder.resolve("Blocks.kt").writeText(context + functions.joinToString(""))

        val compilation = compile(folder)

        assertThat(compilation.status).describedAs(compilation.output).isZero()
        assertThat(programs).isNotEmpty()
        programs.indices.forEach { assertThat(run(folder, "p$it.P${it}Kt")).contains("[0.0, 2.0") }
    }

    @Test
    fun `no block falls back on Java's ways`() {
        assertThat(blocks).isNotEmpty().noneMatch {
            Regex("""\bit\.|::class\.java|\.toLong\(\)|Optional|orElse""") in it
        }
    }

    @Test
    fun `each example of the guide has a twin`() {
        val docs = root.resolve("docs")
        val link = Regex("""]\((.*?\.md)\)""")
        val twins =
            docs.resolve("kotlin-examples.md").readText().split("\n## ").drop(1).associate { section ->
                link.find(section)!!.groupValues[1] to blocksOf("kotlin", section).size
            }
        val guide = docs.resolve("README.md").readText().split("\n## ")[1]
        // Spark's example quotes a test that only the Spark profile can compile.
        val examples =
            (link.findAll(guide).map { it.groupValues[1] }.toSet() - "spark.md")
                .associateWith { blocksOf("java", docs.resolve(it).readText()).size }
                .filterValues { it > 0 }

        assertThat(twins).containsAllEntriesOf(examples)
    }

    private fun blocksOf(language: String, page: String) =
        Regex("(?ms)^```$language\\n(.*?)^```").findAll(page).map { it.groupValues[1] }.toList()

    private fun run(folder: Path, main: String): String {
        val java = Path.of(System.getProperty("java.home"), "bin", "java").toString()
        val classPath = "$folder:${System.getProperty("java.class.path")}"
        val program = ProcessBuilder(java, "-cp", classPath, main).redirectErrorStream(true).start()
        val output = program.inputReader().readText()
        assertThat(program.waitFor()).describedAs(output).isZero()
        return output
    }
}
