package io.accelport.spark;

import io.accelport.runtime.Accelport;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.api.resource.ResourceDiscoveryPlugin;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.resource.ResourceRequest;

/** For {@code spark.resources.discoveryPlugin}: reports the ordinals of one backend's devices, without opening any. */
public final class DeviceDiscovery implements ResourceDiscoveryPlugin {
    /** Creates the plugin, as Spark does. */
    public DeviceDiscovery() {}

    @Override
    public Optional<ResourceInformation> discoverResource(ResourceRequest request, SparkConf conf) {
        SparkSettings settings = new SparkSettings(conf);
        if (!request.id().resourceName().equals(settings.resource())) {
            return Optional.empty();
        }
        try (Accelport port = settings.open()) {
            String[] addresses = port.devices(settings.type(port)).stream()
                    .map(device -> Integer.toString(device.id().ordinal()))
                    .toArray(String[]::new);
            return Optional.of(new ResourceInformation(settings.resource(), addresses));
        }
    }
}
