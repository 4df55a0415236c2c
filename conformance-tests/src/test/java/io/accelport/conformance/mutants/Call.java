package io.accelport.conformance.mutants;

import io.accelport.spi.Backend;
import io.accelport.spi.HostRegion;
import io.accelport.spi.StreamPriority;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * A call into the SPI that a fault has caught.
 *
 * @param sound the backend underneath, without the faults; null for a call on the provider or its hook
 * @param generation how many backends the provider had opened before this one
 */
@SuppressWarnings("ArrayRecordComponent") // Calls are never compared.
record Call(Object target, Method method, Object[] arguments, Backend sound, int generation) {
    int device() {
        return (Integer) arguments[0];
    }

    long number(int index) {
        return (Long) arguments[index];
    }

    HostRegion region(int index) {
        return (HostRegion) arguments[index];
    }

    Call with(int index, Object value) {
        Object[] changed = arguments.clone();
        changed[index] = value;
        return new Call(target, method, changed, sound, generation);
    }

    Object proceed() {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) e.getCause();
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** Does a stream's work now, ahead of all that is queued on it. */
    Object jumpTheQueue() {
        long other = sound.streams().createStream(device(), StreamPriority.NORMAL);
        Object result = with(1, other).proceed();
        sound.streams().synchronizeStream(device(), other);
        sound.streams().destroyStream(device(), other);
        return result;
    }
}
