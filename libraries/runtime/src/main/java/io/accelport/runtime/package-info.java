/**
 * What a framework calls, starting at {@link io.accelport.runtime.Accelport#open}.
 *
 * <p>Any thread may use any object here, unless its own page says otherwise. A handle that is closed, that belongs
 * elsewhere or that is addressed out of bounds throws {@link io.accelport.spi.BadArgumentException} before anything
 * reaches a driver, and closing twice is harmless. Any call that needs a device may throw {@link
 * io.accelport.spi.DeviceLostException} or {@link io.accelport.spi.BackendGoneException}; closing never throws these.
 */
@NullMarked
package io.accelport.runtime;

import org.jspecify.annotations.NullMarked;
