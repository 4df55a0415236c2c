/** Streams, events and guards for Kotlin coroutines. */
module io.accelport.kotlin {
    requires transitive io.accelport.runtime;
    requires transitive kotlin.stdlib;
    requires transitive kotlinx.coroutines.core;

    exports io.accelport.kotlin;
}
