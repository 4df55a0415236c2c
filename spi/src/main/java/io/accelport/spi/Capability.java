package io.accelport.spi;

/** An optional feature of a backend, looked up by {@link Backend#capability}. A vendor may define its own. */
public interface Capability {}
