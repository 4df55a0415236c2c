/** What runs inside a framework: it follows the bundles, and offers the service and the shell commands. */
@NullMarked
package io.accelport.osgi.internal.extender;

import org.jspecify.annotations.NullMarked;
