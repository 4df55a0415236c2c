package io.accelport.runtime;

import io.accelport.runtime.internal.build.BuildCache;
import io.accelport.runtime.internal.driver.DeviceContext;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceId;
import io.accelport.spi.kernel.KernelCompiler;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.KernelImage.Form;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

/** Turns source into a binary for one device, through the plugin's compiler and the cache on disk. */
final class KernelBuilds {
    private static final String FOLDER = "kernel_cache";
    private static final String SIZE = "kernel_cache_mb";

    private final DeviceContext context;
    private final DeviceId id;
    private final Optional<BuildCache> cache;

    private KernelBuilds(DeviceContext context) {
        this.context = context;
        id = context.driver().id();
        String mebibytes = option(SIZE).orElse("256");
        if (!mebibytes.matches("\\d{1,9}")) {
            throw new BadArgumentException("The option '" + SIZE + "' (ACCELPORT_KERNEL_CACHE_MB) is '" + mebibytes
                    + "': set it to a whole number of MiB.");
        }
        long bytes = Long.parseLong(mebibytes) << 20;
        cache = folder().filter(any -> bytes > 0).map(folder -> new BuildCache(folder, bytes));
    }

    /** Returns the binary of source that the plugin has a compiler for, and any other image as it is. */
    static KernelImage compiled(DeviceContext context, KernelImage image) {
        boolean isSource = image.form() == Form.SOURCE || image.form() == Form.PORTABLE;
        return isSource && context.driver().supports(KernelCompiler.class)
                ? context.part(KernelBuilds.class, KernelBuilds::new).build(image)
                : image;
    }

    /** The device is not bound meanwhile, and a successor need not have a compiler. */
    private KernelImage build(KernelImage image) {
        context.driver().checkUsable();
        return context.driver()
                .ask(backend -> backend.capability(KernelCompiler.class)
                        .map(compiler -> KernelImage.ofBinary(binary(compiler, image)))
                        .orElse(image));
    }

    private byte[] binary(KernelCompiler compiler, KernelImage image) {
        Supplier<byte[]> compile = () -> compiler.compile(id.ordinal(), image);
        return cache.flatMap(kept ->
                        compiler.cacheKey(id.ordinal(), image).map(key -> kept.get(id.type() + "\n" + key, compile)))
                .orElseGet(compile);
    }

    /** Reads the backend's own option, or else the one for all backends. */
    private Optional<String> option(String name) {
        return context.backendResources()
                .services()
                .option(id.type(), name)
                .or(() -> BackendOptions.fromOutside("accelport." + name.replace('_', '.')))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    }

    private Optional<Path> folder() {
        String home = System.getProperty("user.home", "");
        String chosen = option(FOLDER).orElse("on");
        try {
            if (chosen.matches("(?i)off|false|no|none|0")) {
                return Optional.empty();
            }
            if (!chosen.matches("(?i)on|true|yes|1")) {
                return Optional.of(Path.of(chosen.startsWith("~/") ? home + chosen.substring(1) : chosen));
            }
            // A container's user may have no home, and then Java reports a question mark.
            return Optional.ofNullable(System.getenv("XDG_CACHE_HOME"))
                    .map(Path::of)
                    .filter(Path::isAbsolute)
                    .or(() -> Optional.of(Path.of(home, ".cache")).filter(Path::isAbsolute))
                    .map(caches -> caches.resolve("accelport").resolve("kernels"));
        } catch (InvalidPathException e) {
            throw new BadArgumentException(
                    "The option '" + FOLDER + "' (ACCELPORT_KERNEL_CACHE) is not a folder: " + e.getMessage(), e);
        }
    }
}
