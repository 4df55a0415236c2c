package io.accelport.spark;

import io.accelport.runtime.Accelport;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import io.accelport.spi.DeviceType;
import java.nio.file.Path;
import org.apache.spark.SparkConf;
import scala.Tuple2;

/** The {@code spark.accelport} keys. */
record SparkSettings(SparkConf conf) {
    private static final String PREFIX = "spark.accelport.";

    String resource() {
        return text("resource", "gpu");
    }

    boolean listensOnExecutorHost() {
        return conf.getBoolean(PREFIX + "listenOnExecutorHost", false);
    }

    DeviceType type(Accelport port) {
        String type = text("type", "");
        return (type.isEmpty() ? port.preferredDevice().id() : DeviceId.parse(type)).type();
    }

    Accelport open() {
        return Accelport.open(options -> {
            String folder = text("pluginFolder", "");
            if (!folder.isEmpty()) {
                options.pluginFolder(Path.of(folder));
            }
            for (Tuple2<String, String> option : conf.getAllWithPrefix(PREFIX + "option.")) {
                String[] typeAndName = option._1().split("\\.", 2);
                if (typeAndName.length < 2) {
                    throw new BadArgumentException("The key " + PREFIX + "option." + option._1()
                            + " needs a device type and a name, as in " + PREFIX + "option.host.devices.");
                }
                options.backendOption(typeAndName[0], typeAndName[1], option._2());
            }
        });
    }

    private String text(String key, String otherwise) {
        return conf.get(PREFIX + key, otherwise).strip();
    }
}
