/** The {@code check} command. */
@NullMarked
package io.accelport.cli.check;

import org.jspecify.annotations.NullMarked;
