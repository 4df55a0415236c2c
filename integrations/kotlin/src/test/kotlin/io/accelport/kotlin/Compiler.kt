package io.accelport.kotlin

import java.io.ByteArrayOutputStream
import java.io.PrintStream
import java.nio.file.Path
import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler

/** What the Kotlin compiler made of some files. */
class Compilation(val status: Int, val output: String)

/** Compiles a folder's files against the tests' class path, into that folder. */
fun compile(folder: Path): Compilation {
    val classPath = System.getProperty("java.class.path")
    val options =
        arrayOf(
            "-no-stdlib",
            "-no-reflect",
            "-Xreport-all-warnings",
            "-jvm-target",
            "17",
            "-cp",
            classPath,
            "-d",
            "$folder",
        )
    val output = ByteArrayOutputStream()
    val status = K2JVMCompiler().exec(PrintStream(output, true), *options, "$folder")
    return Compilation(status.code, output.toString())
}
