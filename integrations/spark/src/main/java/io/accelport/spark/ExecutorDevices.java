package io.accelport.spark;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.resource.ResourceInformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One executor's Accelport. Spark calls the task methods on the task's own thread. */
final class ExecutorDevices implements ExecutorPlugin {
    private static volatile @Nullable Running running;

    /** The task's context is gone by the time that Spark says how it ended. */
    private static final ThreadLocal<List<Device>> DEVICES_OF_TASK = ThreadLocal.withInitial(List::of);

    record Running(PluginContext spark, SparkSettings settings, Accelport port, DeviceType type, LeakWatch leaks) {
        List<Device> devicesOf(TaskContext task) {
            ResourceInformation assigned = task.resourcesJMap().get(settings.resource());
            return assigned == null
                    ? List.of()
                    : Arrays.stream(assigned.addresses())
                            .map(address -> port.device(type + ":" + address))
                            .toList();
        }
    }

    static Running running() {
        Running now = running;
        if (now == null) {
            throw new BadArgumentException("Accelport is not running in this JVM. Call this in a task, with "
                    + AccelportPlugin.class.getName() + " in spark.plugins.");
        }
        return now;
    }

    private static void setRunning(@Nullable Running now) {
        running = now;
    }

    @Override
    public void init(PluginContext spark, Map<String, String> fromDriver) {
        SparkSettings settings = new SparkSettings(spark.conf());
        Accelport port = settings.open();
        try {
            setRunning(new Running(spark, settings, port, settings.type(port), new LeakWatch(port)));
        } catch (RuntimeException e) {
            port.close();
            throw e;
        }
    }

    @Override
    public void onTaskStart() {
        TaskContext task = TaskContext.get();
        List<Device> devices = running().devicesOf(task);
        String name = "task " + task.partitionId() + "." + task.attemptNumber() + " in stage " + task.stageId();
        devices.forEach(device -> running().leaks().started(device, name));
        DEVICES_OF_TASK.set(devices);
    }

    @Override
    public void onTaskSucceeded() {
        taskEnded();
    }

    @Override
    public void onTaskFailed(TaskFailedReason reason) {
        taskEnded();
    }

    private static void taskEnded() {
        List<Device> devices = DEVICES_OF_TASK.get();
        DEVICES_OF_TASK.remove();
        for (Device device : devices) {
            running().leaks().ended(device).ifPresent(ExecutorDevices::report);
        }
    }

    private static void report(String leak) {
        PluginContext spark = running().spark();
        String report = "On executor " + spark.executorID() + ", " + leak;
        LoggerFactory.getLogger(AccelportPlugin.class).warn("{}", report);
        try {
            // Unlike send, this returns once the driver has it, which is then before the job ends.
            spark.ask(report);
        } catch (Exception e) {
            LoggerFactory.getLogger(AccelportPlugin.class).warn("Cannot tell the driver of a leak", e);
        }
    }

    @Override
    public void shutdown() {
        Running now = running;
        setRunning(null);
        if (now != null) {
            now.port().close();
        }
    }
}
