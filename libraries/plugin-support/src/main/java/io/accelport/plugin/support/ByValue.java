package io.accelport.plugin.support;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a {@code long} parameter as the address of an opaque block, such as an IPC handle, that the C function takes by
 * value. Such a call is slower than the others, and makes garbage.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface ByValue {
    /** Returns the size of the block, from 17 to 1024 bytes. A smaller one travels in registers, as integers do. */
    int value();
}
