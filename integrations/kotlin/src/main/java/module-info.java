/** Accelport for Kotlin: properties, scopes, suspending waits and flows. */
module io.accelport.kotlin {
    requires transitive io.accelport.runtime;
    requires static io.accelport.transport;
    requires transitive kotlin.stdlib;
    requires transitive kotlinx.coroutines.core;

    exports io.accelport.kotlin;
    exports io.accelport.kotlin.transport;
}
