package io.accelport.kotlin

import java.nio.file.Path

/** What the Kotlin compiler made of a file. */
class Compilation(val status: Int, val output: String)

/** Compiles a file against the tests' class path, into its own folder. */
fun compile(source: Path): Compilation {
    val classPath = System.getProperty("java.class.path")
    val java = Path.of(System.getProperty("java.home"), "bin", "java").toString()
    val launcher =
        listOf(java, "-XX:TieredStopAtLevel=1", "-cp", classPath, "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler")
    val options = listOf("-no-stdlib", "-no-reflect", "-jvm-target", "17", "-cp", classPath, "-d", "${source.parent}")
    val compiler = ProcessBuilder(launcher + options + "$source").redirectErrorStream(true).start()
    val output = compiler.inputReader().readText()
    return Compilation(compiler.waitFor(), output)
}
