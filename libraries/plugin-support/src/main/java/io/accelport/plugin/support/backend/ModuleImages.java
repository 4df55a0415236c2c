package io.accelport.plugin.support.backend;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongBinaryOperator;

/**
 * Keeps each loaded module's image in native memory until it is unloaded. Some drivers read it again when a kernel is
 * first looked up or launched.
 */
public final class ModuleImages {
    private static final int ALIGNMENT = 4096;
    private static final int ELF_MAGIC = 0x464c457f;
    private static final int ELF_HEADER_BYTES = 64;

    private final Map<Long, Long> imagesByModule;

    /** Finds or starts the session's images. */
    public ModuleImages(DriverSession session) {
        Map<Long, Long> images = session.shared("module images", ConcurrentSkipListMap::new);
        imagesByModule = images;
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
        checkElf(ByteBuffer.wrap(image).order(ByteOrder.LITTLE_ENDIAN));
        long copy = HostMemory.allocate(image.length + 1L, ALIGNMENT);
        try {
            HostRegion.at(copy, image.length + 1L)
                    .window(0, image.length + 1)
                    .put(image)
                    .put((byte) 0);
            long module = load.applyAsLong(copy, image.length);
            imagesByModule.put(module, copy);
            return module;
        } catch (RuntimeException | Error e) {
            HostMemory.free(copy);
            throw e;
        }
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
            HostMemory.free(copy);
        }
    }

    /** Most loaders take no length and trust the header, so they would read past the end of a truncated file. */
    private static void checkElf(ByteBuffer image) {
        if (image.limit() < Integer.BYTES || image.getInt(0) != ELF_MAGIC) {
            return;
        }
        requireInside(image.limit(), 0, ELF_HEADER_BYTES);
        boolean littleEndian64 = image.get(4) == 2 && image.get(5) == 1;
        if (littleEndian64) {
            requireInside(image.limit(), image.getLong(32), (long) image.getChar(54) * image.getChar(56));
            requireInside(image.limit(), image.getLong(40), (long) image.getChar(58) * image.getChar(60));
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
