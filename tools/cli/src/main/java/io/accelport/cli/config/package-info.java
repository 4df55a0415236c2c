/** The {@code config} command. */
@NullMarked
package io.accelport.cli.config;

import org.jspecify.annotations.NullMarked;
