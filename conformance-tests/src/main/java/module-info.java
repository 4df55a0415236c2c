/** The numbered rules of the SPI, as JUnit 5 tests for a plugin. */
module io.accelport.conformance {
    requires transitive io.accelport.spi;
    requires java.management;
    requires static org.jspecify;
    // The command line runs the rules without JUnit.
    requires static org.junit.jupiter.api;

    exports io.accelport.conformance;
}
