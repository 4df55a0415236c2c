/** Events for the JDK's Flight Recorder, which cost next to nothing until it runs. */
@NullMarked
package io.accelport.runtime.internal.flight;

import org.jspecify.annotations.NullMarked;
