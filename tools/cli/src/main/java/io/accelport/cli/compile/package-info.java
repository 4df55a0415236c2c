/** The command that compiles a kernel without a device. */
@NullMarked
package io.accelport.cli.compile;

import org.jspecify.annotations.NullMarked;
