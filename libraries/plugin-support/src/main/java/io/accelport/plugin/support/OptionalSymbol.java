package io.accelport.plugin.support;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a function that some releases of a library lack. Ask {@link DriverLibrary#has} first: calling an absent one
 * throws {@link io.accelport.spi.UnsupportedFeatureException}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface OptionalSymbol {}
