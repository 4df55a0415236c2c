/**
 * The state that the runtime keeps for a backend, and every call into it. Not API.
 *
 * <p>A {@link io.accelport.runtime.internal.driver.BackendResources} has a {@link io.accelport.runtime.internal.driver.DeviceContext} for each
 * device in use, which has a {@link io.accelport.runtime.internal.driver.DriverStream} for each of the driver's streams. Whatever a driver
 * call creates is registered before that call ends, because a closing backend waits only for calls in flight.
 */
@NullMarked
package io.accelport.runtime.internal.driver;

import org.jspecify.annotations.NullMarked;
