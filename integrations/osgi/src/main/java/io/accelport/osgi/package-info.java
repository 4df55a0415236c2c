/**
 * Plugins as OSGi bundles. A plain application starts an {@link io.accelport.osgi.EmbeddedFelix}; in a framework of your
 * own, start this bundle and use the service {@link io.accelport.runtime.Accelport}.
 */
@NullMarked
package io.accelport.osgi;

import org.jspecify.annotations.NullMarked;
