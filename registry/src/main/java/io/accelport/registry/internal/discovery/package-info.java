/** Finds providers in class loaders and plugin folders, and survives those that cannot be loaded. Not API. */
@NullMarked
package io.accelport.registry.internal.discovery;

import org.jspecify.annotations.NullMarked;
