/**
 * The contracts that a plugin implements, starting at {@link io.accelport.spi.BackendProvider}.
 *
 * <p>A plugin is a thin table of driver calls. These terms hold for every method in the SPI:
 *
 * <ul>
 *   <li><b>Threads.</b> Any thread may call, and many at once. A method whose first parameter is a device ordinal is
 *       called with that device bound to the thread, except on {@link io.accelport.spi.DeviceGuardProvider}.
 *   <li><b>Arguments.</b> The core has checked them: ordinals exist, handles are live and belong to that device, ranges
 *       are inside one allocation or mapped range, and sizes are above zero.
 *   <li><b>Handles</b> are opaque {@code long}s, and may be zero. Device addresses are never zero, and support
 *       arithmetic. They need not be the driver's own: a plugin may invent them, and translate them in each call.
 *   <li><b>Failures</b> are {@link io.accelport.spi.AccelportException}s. Any call may report an earlier asynchronous
 *       fault as a {@link io.accelport.spi.DeviceLostException}.
 * </ul>
 */
@NullMarked
package io.accelport.spi;

import org.jspecify.annotations.NullMarked;
