/** Opens a file and tells from its content what it holds. */
@NullMarked
package io.accelport.cli.replay.input;

import org.jspecify.annotations.NullMarked;
