/** The {@code replay} command: its options, and what it prints. */
@NullMarked
package io.accelport.cli.replay;

import org.jspecify.annotations.NullMarked;
