/** Reads Python pickles as plain data. */
@NullMarked
package io.accelport.cli.replay.pickle;

import org.jspecify.annotations.NullMarked;
