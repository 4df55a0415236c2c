package io.accelport.kotlin.example

import java.io.ByteArrayOutputStream
import java.io.PrintStream
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test

class BatchesTest {
    @Test
    fun `the example prints both batches with their second halves cleared`() {
        val printed = ByteArrayOutputStream()
        val console = System.out
        System.setOut(PrintStream(printed, true))
        try {
            main()
        } finally {
            System.setOut(console)
        }
        assertThat(printed.toString().trim()).isEqualTo("[[1, 2, 0, 0], [5, 6, 0, 0]]")
    }
}
