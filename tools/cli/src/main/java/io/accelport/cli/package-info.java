/** The {@code accelport} command. Each subcommand has a package of its own. */
@NullMarked
package io.accelport.cli;

import org.jspecify.annotations.NullMarked;
