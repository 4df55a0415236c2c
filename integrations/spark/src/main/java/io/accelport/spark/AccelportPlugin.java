package io.accelport.spark;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** For {@code spark.plugins}: opens Accelport in each executor for {@link TaskDevices}, and reports what tasks leak. */
public final class AccelportPlugin implements SparkPlugin {
    private static final int MOST_REPORTS = 100;

    /** Spark makes the plugins itself and offers no way to reach them, and a JVM has one driver at a time. */
    private static final Deque<String> REPORTS = new ArrayDeque<>();

    /** Creates the plugin, as Spark does. */
    public AccelportPlugin() {}

    /** On the driver, returns the latest 100 leak reports, oldest first. They are also in its log and the executor's. */
    public static List<String> leakReports() {
        synchronized (REPORTS) {
            return List.copyOf(REPORTS);
        }
    }

    @Override
    public DriverPlugin driverPlugin() {
        return new DriverPlugin() {
            @Override
            public @Nullable Object receive(Object report) {
                LoggerFactory.getLogger(AccelportPlugin.class).warn("{}", report);
                synchronized (REPORTS) {
                    REPORTS.addLast(report.toString());
                    if (REPORTS.size() > MOST_REPORTS) {
                        REPORTS.removeFirst();
                    }
                }
                return null;
            }

            @Override
            public void shutdown() {
                synchronized (REPORTS) {
                    REPORTS.clear();
                }
            }
        };
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new ExecutorDevices();
    }
}
