/** Keeps a registry in step with a folder of plugin jars. Not API. */
@NullMarked
package io.accelport.registry.internal.folder;

import org.jspecify.annotations.NullMarked;
