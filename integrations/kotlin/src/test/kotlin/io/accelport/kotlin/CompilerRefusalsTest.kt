package io.accelport.kotlin

import java.nio.file.Path
import kotlin.io.path.writeLines
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Tag
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.io.TempDir

@Tag("slow")
class CompilerRefusalsTest {
    private val accepted =
        listOf(
            "import io.accelport.runtime.*",
            "fun a(port: Accelport): Device = port.device(\"host:0\")",
            "fun b(s: DeviceStream, k: Kernel, shape: io.accelport.spi.kernel.LaunchShape) = s.launch(k, shape, null, 1)",
        )

    /** Kotlin takes each of these from Java code that says nothing about null. */
    private val refused =
        listOf(
            "fun c(port: Accelport) = port.device(null)",
            "fun d(port: Accelport, id: String?) = port.device(id)",
            "fun e(stream: DeviceStream) = stream.completion().join().javaClass.modifiers",
            "fun f() = io.accelport.spi.DeviceId.parse(null)",
            "fun g(drain: io.accelport.registry.Drain) = drain.await(null)",
            "fun h() = Accelport.open { it.pluginFolder(null) }",
        )

    @Test
    fun `the compiler refuses null exactly where the Java API does`(@TempDir folder: Path) {
        folder.resolve("Caller.kt").writeLines(accepted + refused)
        val output = compile(folder).output

        val errors = Regex("""Caller\.kt:(\d+):\d+: error: (.*)""").findAll(output).toList()
        assertThat(errors.map { it.groupValues[1].toInt() }.distinct())
            .describedAs(output)
            .isEqualTo(refused.indices.map { accepted.size + it + 1 })
        assertThat(errors.map { it.groupValues[2] }).allMatch { "null" in it || "?'" in it }
    }

    @Test
    fun `the compiler refuses to suspend under a guard, and warns of a pool's use`(@TempDir folder: Path) {
        val lines =
            listOf(
                "import io.accelport.kotlin.*",
                "suspend fun a(stream: io.accelport.runtime.DeviceStream) = stream.withGuard { stream.await() }",
                "fun b(memory: io.accelport.runtime.DeviceMemory) = memory.newPool().use { true }",
            )
        folder.resolve("Caller.kt").writeLines(lines)

        assertThat(compile(folder).output)
            .containsPattern("Caller.kt:2:.* error: suspension")
            .containsPattern("Caller.kt:3:.* warning: .* is deprecated")
    }
}
