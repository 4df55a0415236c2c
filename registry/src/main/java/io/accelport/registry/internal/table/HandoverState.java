package io.accelport.registry.internal.table;

import io.accelport.registry.internal.validation.HandleTable;
import io.accelport.spi.Capability;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a generation leaves to its successor. It refers to no class of the plugin.
 *
 * @param capabilitiesInUse those that live handles may depend on, which the successor must have too
 * @param handleTable the handles known to the validating wrapper, or null if that is off
 */
record HandoverState(
        BackendGate gate,
        String domain,
        Map<String, Object> state,
        int deviceCount,
        Set<Class<? extends Capability>> capabilitiesInUse,
        @Nullable HandleTable handleTable) {}
