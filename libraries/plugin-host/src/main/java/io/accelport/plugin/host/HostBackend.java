package io.accelport.plugin.host;

import io.accelport.spi.AllocatorHooks;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.Capability;
import io.accelport.spi.DeviceGuardProvider;
import io.accelport.spi.Handover;
import io.accelport.spi.StreamProvider;
import io.accelport.spi.TransportConverter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** One generation of the host backend. */
final class HostBackend implements Backend, Handover {
    private final Machine machine;
    private final Workers workers = new Workers();
    private final HostDevices devices;
    private final HostStreams streams;
    private final HostAllocator memory;
    private final HostAssertions assertions;
    private final HostMatrixProducts products;
    private final Optional<HostVirtualMemory> virtualMemory;
    private final TransportConverter transport = new DirectTransport();
    private final List<Capability> capabilities = new ArrayList<>();
    private final AtomicBoolean ended = new AtomicBoolean();

    HostBackend(BackendContext context, Machine machine) {
        this.machine = machine;
        devices = new HostDevices(machine, workers.cores());
        streams = new HostStreams(machine, workers);
        memory = new HostAllocator(machine, streams);
        assertions = new HostAssertions(machine);
        capabilities.addAll(List.of(this, memory, assertions, new HostKernels(machine, streams, workers, assertions)));
        products = new HostMatrixProducts(context, machine, streams, workers, assertions);
        capabilities.add(products);
        virtualMemory = HostVirtualMemory.wherePossible(context, machine, streams);
        virtualMemory.ifPresent(capabilities::add);
        machine.attach();
    }

    @Override
    public DeviceGuardProvider devices() {
        return devices;
    }

    @Override
    public AllocatorHooks memory() {
        return memory;
    }

    @Override
    public StreamProvider streams() {
        return streams;
    }

    @Override
    public TransportConverter transport() {
        return transport;
    }

    @Override
    public <T extends Capability> Optional<T> capability(Class<T> type) {
        return capabilities.stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    @Override
    public String driver() {
        return "Java " + Runtime.version() + " on the CPU";
    }

    @Override
    public String domain() {
        return Machine.DOMAIN;
    }

    @Override
    public Map<String, Object> state() {
        return machine.state();
    }

    @Override
    public void detach() {
        if (ended.compareAndSet(false, true)) {
            workers.retire();
            machine.leave();
            products.detach();
            virtualMemory.ifPresent(HostVirtualMemory::unbind);
        }
    }

    @Override
    public void close() {
        if (!ended.compareAndSet(false, true)) {
            return;
        }
        workers.retire();
        workers.join();
        products.close();
        if (machine.leave()) {
            for (int device = 0; device < machine.deviceCount(); device++) {
                streams.drain(device);
            }
            memory.releaseAll();
            assertions.releaseAll();
            virtualMemory.ifPresent(HostVirtualMemory::releaseAll);
        }
        virtualMemory.ifPresent(HostVirtualMemory::unbind);
    }
}
