package io.accelport.spi;

import java.util.Map;

/**
 * Lets a newer plugin take over this backend's live handles, so that it can be replaced while it serves.
 *
 * <p>The backends that pass one set of handles along share one {@link #state}. For a while two of them serve calls at
 * once. The last gets {@link Backend#close}; each of the others gets {@link #detach} in its place.
 */
public interface Handover extends Capability {
    /**
     * Names the loaded driver and the layout of {@link #state}. Backends with equal domains accept each other's
     * addresses, handles and binding tokens.
     */
    String domain();

    /**
     * Returns what a successor needs, which it reads from {@link BackendContext#predecessorState}. The values are shared
     * and not copied, so that a device opened by either side later is seen by both; they must be safe for that. They
     * outlive this plugin's class loader, so nothing reachable from them may be of a class that the plugin defines.
     */
    Map<String, Object> state();

    /**
     * Releases what belongs to this plugin alone, such as its native bindings. The driver stays loaded and initialised,
     * every handle stays valid, and queued work still completes. No call is in flight and none follows.
     */
    void detach();
}
