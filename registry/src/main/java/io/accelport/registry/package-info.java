/** What became of each provider, and the means to replace one while the process serves. */
@NullMarked
package io.accelport.registry;

import org.jspecify.annotations.NullMarked;
