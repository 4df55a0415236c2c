/** Feeds bundles' providers to Accelport, in an embedded Felix or a stock OSGi framework. */
module io.accelport.osgi {
    requires static org.jspecify;
    requires static org.apache.felix.gogo.runtime;
    requires transitive io.accelport.runtime;
    requires transitive org.apache.felix.framework;
    requires org.slf4j;

    exports io.accelport.osgi;

    // For the Gogo shell, which is a bundle and so has no module to name here.
    opens io.accelport.osgi.internal.extender;

    uses org.osgi.framework.launch.FrameworkFactory;
}
