package io.accelport.spark;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.BadArgumentException;
import io.accelport.transport.collective.Communicator;
import io.accelport.transport.collective.CommunicatorOptions;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.TaskContext;

/** What a Spark task calls, on its own thread, once {@link AccelportPlugin} is in {@code spark.plugins}. */
public final class TaskDevices {
    private TaskDevices() {}

    /** Returns the executor's Accelport, which all its tasks share and none may close. */
    public static Accelport port() {
        return ExecutorDevices.running().port();
    }

    /** Returns the devices that Spark assigned to this task. */
    public static List<Device> devices() {
        TaskContext task = TaskContext.get();
        if (task == null) {
            throw new BadArgumentException("This thread is not running a Spark task.");
        }
        return ExecutorDevices.running().devicesOf(task);
    }

    /**
     * Returns the first device that Spark assigned to this task.
     *
     * @throws BadArgumentException if it has none
     */
    public static Device device() {
        return devices().stream()
                .findFirst()
                .orElseThrow(() -> new BadArgumentException("Spark gave this task no device. Set spark.task.resource."
                        + ExecutorDevices.running().settings().resource() + ".amount."));
    }

    /** As {@link #join(String, Consumer)}, with the default options. */
    public static Communicator join(String name) {
        return join(name, options -> {});
    }

    /**
     * Joins all tasks of this barrier stage in a communicator, with each one's partition as its rank.
     *
     * @throws BadArgumentException if the stage is no barrier stage
     */
    public static Communicator join(String name, Consumer<? super CommunicatorOptions> configure) {
        if (!(TaskContext.get() instanceof BarrierTaskContext task)) {
            throw new BadArgumentException("A communicator needs a barrier stage: use rdd.barrier().mapPartitions.");
        }
        ExecutorDevices.Running executor = ExecutorDevices.running();
        int size = task.getTaskInfos().length;
        return Communicator.join(
                executor.port(), device(), name, size, task.partitionId(), new BarrierRendezvous(task), options -> {
                    if (executor.settings().listensOnExecutorHost()) {
                        options.host(resolve(executor.spark().hostname()));
                    }
                    configure.accept(options);
                });
    }

    // The other ranks are given the same name, and resolve it in the same way.
    @SuppressWarnings("AddressSelection")
    private static InetAddress resolve(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw new BadArgumentException("The executor's host name " + host + " does not resolve.", e);
        }
    }
}
