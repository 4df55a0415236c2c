/**
 * The table of backends by device type, and their life cycle. Not API.
 *
 * <p>A <i>candidate</i> is an installed provider. Opening it gives a <i>generation</i>. Generations that hand one set of
 * handles along form a <i>gate</i>, which the runtime's <i>resources</i> calls through. A <i>slot</i> holds the
 * candidates and gates of one type, and its lock orders every change to them. A <i>trial</i> opens and
 * self-tests a candidate, for a swap or only to verify it.
 */
@NullMarked
package io.accelport.registry.internal.table;

import org.jspecify.annotations.NullMarked;
