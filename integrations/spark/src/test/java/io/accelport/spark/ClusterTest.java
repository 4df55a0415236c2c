package io.accelport.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.runtime.Device;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.runtime.KernelModule;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import io.accelport.transport.Tensor;
import io.accelport.transport.collective.Communicator;
import java.io.IOException;
import java.io.Serializable;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import scala.Function1;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Runs jobs on two real executor JVMs, with the host backend as their devices. */
class ClusterTest {
    private static JavaSparkContext spark;

    private record Result(long process, String device, String address, long total) implements Serializable {}

    private interface BarrierTask extends Function1<Iterator<Long>, Iterator<Result>>, Serializable {}

    @BeforeAll
    static void startCluster() throws IOException {
        Files.createDirectories(Path.of(System.getenv("SPARK_HOME"), "jars"));
        spark = new JavaSparkContext(new SparkConf()
                .setMaster("local-cluster[2,1,1024]")
                .setAppName("accelport")
                .set("spark.ui.enabled", "false")
                .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .set("spark.scheduler.minRegisteredResourcesRatio", "1")
                .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "4m")
                .set("spark.plugins", AccelportPlugin.class.getName())
                .set("spark.resources.discoveryPlugin", DeviceDiscovery.class.getName())
                .set("spark.worker.resource.gpu.amount", "2")
                .set("spark.executor.resource.gpu.amount", "2")
                .set("spark.task.resource.gpu.amount", "1")
                .set("spark.accelport.type", "host")
                .set("spark.accelport.option.host.devices", "2"));
    }

    @AfterAll
    static void stopCluster() {
        spark.close();
    }

    private static void sumOfSquares(JavaKernel.Invocation call) {
        LongBuffer values = call.buffer(0).window(0, 8 * call.intArgument(1)).asLongBuffer();
        long sum = 0;
        while (values.hasRemaining()) {
            long value = values.get();
            sum += value * value;
        }
        values.put(0, sum);
    }

    private static Result reduce(Iterator<Long> partition) {
        List<Long> numbers = new ArrayList<>();
        CollectionConverters.asJava(partition).forEachRemaining(numbers::add);
        long[] values = numbers.stream().mapToLong(Long::longValue).toArray();
        Device device = TaskDevices.device();
        try (Communicator ranks = TaskDevices.join("squares");
                KernelModule module = device.loadModule(KernelImage.ofJava(Map.of("sum", ClusterTest::sumOfSquares)));
                DeviceStream stream = device.newStream();
                DeviceBuffer buffer = stream.allocate(8L * values.length)) {
            stream.copy(values, buffer);
            stream.launch(module.kernel("sum"), LaunchShape.grid(1), buffer, values.length);
            Tensor sum = Tensor.of(buffer.slice(0, 8), ElementType.INT64);
            ranks.allReduce(stream, sum, sum, Reduction.SUM);
            stream.copy(sum.data(), values);
            String address = TaskContext.get().resourcesJMap().get("gpu").addresses()[0];
            return new Result(ProcessHandle.current().pid(), device.toString(), address, values[0]);
        }
    }

    @Test
    void eachExecutorComputesOnItsDeviceAndAllReducesTheTotal() {
        List<String> earlierLeaks = AccelportPlugin.leakReports();
        BarrierTask task = partition ->
                CollectionConverters.asScala(List.of(reduce(partition)).iterator());

        List<Result> results = spark.parallelize(
                        LongStream.rangeClosed(1, 1000).boxed().toList(), 2)
                .rdd()
                .barrier()
                .mapPartitions(task, false, ClassTag.<Result>apply(Result.class))
                .toJavaRDD()
                .collect();

        assertThat(results).extracting(Result::total).containsExactly(333_833_500L, 333_833_500L);
        assertThat(results)
                .extracting(Result::process)
                .doesNotHaveDuplicates()
                .doesNotContain(ProcessHandle.current().pid());
        assertThat(results).allMatch(result -> result.device().equals("host:" + result.address()));
        assertThat(AccelportPlugin.leakReports()).isEqualTo(earlierLeaks);
    }

    @Test
    void whatATaskLeavesOpenIsReportedToTheDriverOnce() {
        spark.parallelize(List.of(3072), 1)
                .foreach(bytes -> TaskDevices.device().defaultStream().allocate(bytes));
        spark.parallelize(List.of(1, 2, 3, 4), 4)
                .foreach(bytes ->
                        TaskDevices.device().defaultStream().allocate(bytes).close());

        assertThat(AccelportPlugin.leakReports())
                .singleElement()
                .asString()
                .contains("task 0.0 in stage", "buffer of 3.00 KiB on host:");
    }

    @Test
    void aCommunicatorOutsideABarrierStageSaysWhatItNeeds() {
        assertThatThrownBy(() -> spark.parallelize(List.of(1), 1)
                        .foreach(unused -> TaskDevices.join("job").close()))
                .hasMessageContaining("needs a barrier stage");
    }
}
