package io.accelport.plugin.support;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Gives the exported name of a function, where that is not the name of the method that declares it. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Symbol {
    /** Returns the names, best first. The first that the library exports is bound, so all must take the same arguments. */
    String[] value();
}
