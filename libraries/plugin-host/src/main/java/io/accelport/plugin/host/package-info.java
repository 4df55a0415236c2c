/**
 * The CPU as a backend, with off-heap memory and a thread for each busy stream.
 *
 * <p>With no native driver to hold its state, it keeps that in JDK objects, which every generation of the plugin can
 * share: see {@code Machine}. Queues and threads belong to one generation, and end with it.
 */
@NullMarked
package io.accelport.plugin.host;

import org.jspecify.annotations.NullMarked;
