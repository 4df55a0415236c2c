package io.accelport.plugin.support.backend;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongBinaryOperator;

/**
 * Keeps each loaded module's image in native memory until it is unloaded. Some drivers read it again when a kernel is
 * first looked up or launched.
 *
 * @since 0.2
 */
public final class ModuleImages {
    private static final int ALIGNMENT = 4096;

    private final Map<Long, Long> imagesByModule;
    private final Map<Long, Integer> lengthsByImage;

    /** Finds or starts the session's images. */
    public ModuleImages(DriverSession session) {
        Map<Long, Long> images = session.shared("module images", ConcurrentSkipListMap::new);
        imagesByModule = images;
        lengthsByImage = session.shared("module image lengths", ConcurrentSkipListMap::new);
        session.onLastClose(() -> {
            images.values().forEach(HostMemory::free);
            images.clear();
        });
    }

    /**
     * Loads a module from a copy of the image, with a zero after it for drivers that take text.
     *
     * @param load turns the copy's address and length into a module
     * @throws BadArgumentException if the image is empty or plainly cut short
     */
    public long load(byte[] image, LongBinaryOperator load) {
        if (image.length == 0) {
            throw new BadArgumentException("The module's image is empty.");
        }
        ElfFile.requireWhole(ByteBuffer.wrap(image));
        long copy = HostMemory.allocate(image.length + 1L, ALIGNMENT);
        try {
            HostRegion.at(copy, image.length + 1L)
                    .window(0, image.length + 1)
                    .put(image)
                    .put((byte) 0);
            long module = load.applyAsLong(copy, image.length);
            lengthsByImage.put(copy, image.length);
            imagesByModule.put(module, copy);
            return module;
        } catch (RuntimeException | Error e) {
            HostMemory.free(copy);
            throw e;
        }
    }

    /** Views a loaded module's image, in little-endian order. The view is valid until the module is unloaded. */
    public Optional<ByteBuffer> view(long module) {
        Long copy = imagesByModule.get(module);
        Integer length = copy == null ? null : lengthsByImage.get(copy);
        return copy == null || length == null
                ? Optional.empty()
                : Optional.of(HostRegion.at(copy, length).window(0, length).order(ByteOrder.LITTLE_ENDIAN));
    }

    /** Unloads a module and frees its image. */
    public void unload(long module, Runnable unload) {
        // Forgotten first, because the driver may give the handle to another thread as soon as it is free.
        Long copy = imagesByModule.remove(module);
        try {
            unload.run();
        } catch (RuntimeException e) {
            if (copy != null) {
                imagesByModule.put(module, copy);
            }
            throw e;
        }
        if (copy != null) {
            lengthsByImage.remove(copy);
            HostMemory.free(copy);
        }
    }

    /** Refuses an image whose header describes a part that lies outside its bytes. */
    public static void requireInside(int imageBytes, long offset, long length) {
        if (offset < 0 || length < 0 || length > imageBytes - offset) {
            throw new BadArgumentException(
                    "The module's image is cut short: its header describes more than its " + imageBytes + " bytes.");
        }
    }
}
