package io.accelport.transport.internal.wire;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceStream;
import io.accelport.spi.BackendUnavailableException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceType;
import io.accelport.transport.DeviceMap;
import io.accelport.transport.Limits;
import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** This process as one end of an exchange: its devices, what it accepts, and how it names and places tensors. */
public record Endpoint(Accelport port, Limits limits, DeviceMap sendMap, DeviceMap receiveMap) {
    /** Returns the streams as a list, or throws if it would be unclear which one a device has. */
    public static List<DeviceStream> oneForEachDevice(DeviceStream... streams) {
        if (streams.length == 0) {
            return List.of();
        }
        Set<Device> seen = new HashSet<>();
        for (DeviceStream stream : streams) {
            if (!seen.add(stream.device())) {
                throw new BadArgumentException(
                        "Give at most one stream for each device, but " + stream.device() + " has two.");
            }
        }
        return List.of(streams);
    }

    static Optional<DeviceStream> streamOn(Device device, List<DeviceStream> streams) {
        return streams.stream().filter(stream -> stream.device() == device).findFirst();
    }

    DeviceId nameOnWire(Device device) {
        DeviceId id = device.id();
        return sendMap.targetOf(id.type().name(), id.ordinal()).orElse(id);
    }

    Device deviceFor(Descriptor.Entry tensor) {
        String complaint = "A tensor is for " + tensor.deviceType() + ":" + tensor.ordinal();
        try {
            DeviceId id = receiveMap
                    .targetOf(tensor.deviceType(), tensor.ordinal())
                    .or(() -> DeviceType.find(tensor.deviceType()).map(type -> DeviceId.of(type, tensor.ordinal())))
                    .orElseThrow(() -> new TransportException(
                            Reason.UNKNOWN_DEVICE,
                            complaint + ", an unknown device type here. Install its plugin, or give a device map."));
            return port.device(id.type(), id.ordinal());
        } catch (BackendUnavailableException | BadArgumentException e) {
            throw new TransportException(
                    Reason.UNKNOWN_DEVICE, complaint + ", which has no device here. " + e.getMessage(), e);
        }
    }
}
