package io.accelport.conformance.internal.programs;

import io.accelport.conformance.internal.programs.Failure.Kind;
import io.accelport.conformance.internal.programs.Failure.Stop;
import io.accelport.conformance.internal.programs.Step.Allocate;
import io.accelport.conformance.internal.programs.Step.Memory;
import io.accelport.conformance.internal.programs.Step.Place;
import io.accelport.conformance.internal.programs.Step.Refuse;
import io.accelport.spi.HostMemory;
import io.accelport.spi.HostRegion;
import io.accelport.spi.OutOfDeviceMemoryException;
import io.accelport.spi.memory.PinnedMemory;
import io.accelport.spi.memory.VirtualMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The memory of one run of a program. */
final class Blocks {
    /** Smaller host blocks are kept until the run ends, so that a late copy shows as wrong bytes and not as a crash. */
    private static final long LARGE = 16 << 20;

    /** Room after a host block, for the same reason. */
    private static final int MARGIN = 4096;

    private final Stage stage;
    private final Map<Integer, Block> live = new HashMap<>();
    private final List<HostRegion> pageable = new ArrayList<>();
    private final List<HostRegion> direct = new ArrayList<>();
    private int nextLoan = -1;

    private static final class Block {
        final Allocate made;
        final List<Long> pages = new ArrayList<>();
        long address;
        int mapped;

        @Nullable
        HostRegion region;

        Block(Allocate made) {
            this.made = made;
        }
    }

    Blocks(Stage stage) {
        this.stage = stage;
    }

    private Block block(int name) {
        return Objects.requireNonNull(live.get(name));
    }

    int device(Place place) {
        return block(place.block()).made.device();
    }

    long address(Place place) {
        return block(place.block()).address + place.offset();
    }

    HostRegion region(Place place, long bytes) {
        return Objects.requireNonNull(block(place.block()).region).slice(place.offset(), bytes);
    }

    /** Returns more memory of a block's kind, until the run ends. */
    HostRegion lendLike(Place place, long bytes) {
        Allocate like = block(place.block()).made;
        int name = nextLoan--;
        allocate(new Allocate(name, like.memory(), like.device(), bytes, 0));
        return region(new Place(name, 0), bytes);
    }

    void allocate(Allocate it) {
        Block block = new Block(it);
        try {
            make(block, it.device(), it.bytes());
        } catch (OutOfDeviceMemoryException refused) {
            boolean hasRoom =
                    it.bytes() <= LARGE && (it.memory().onHost() || stage.memory.freeBytes(it.device()) > 8 * LARGE);
            throw hasRoom ? refused : new Stop(Kind.NO_ROOM, "", String.valueOf(refused.getMessage()));
        }
        live.put(it.block(), block);
    }

    private void make(Block block, int device, long bytes) {
        switch (block.made.memory()) {
            case DEVICE ->
                block.address = stage.claim(
                        "memory of device " + device,
                        stage.memory.allocate(device, bytes),
                        bytes,
                        stage.memory.alignment());
            case MAPPED -> {
                live.put(block.made.block(), block);
                block.address = reserve(block);
                while (block.pages.size() * block.made.pageBytes() < bytes) {
                    block.pages.add(pages().createPage(device, block.made.pageBytes()));
                }
                map(block);
            }
            case PINNED ->
                block.region = HostRegion.at(
                        stage.claim("pinned memory", pinned().allocatePinned(device, bytes), bytes, 16), bytes);
            case PAGEABLE -> {
                HostRegion region = HostRegion.at(HostMemory.allocate(bytes + MARGIN, 64), bytes);
                pageable.add(region);
                block.region = region;
            }
            case DIRECT -> {
                HostRegion region = HostRegion.of(ByteBuffer.allocateDirect(Math.toIntExact(bytes + MARGIN)));
                direct.add(region);
                block.region = region;
            }
        }
    }

    void free(int name) {
        Block block = Objects.requireNonNull(live.remove(name));
        int device = block.made.device();
        long bytes = block.made.bytes();
        HostRegion region = block.region;
        if (block.made.memory() == Memory.DEVICE) {
            stage.memory.free(device, stage.release("memory of device " + device, block.address), bytes);
        } else if (region == null) {
            unmap(block);
            block.pages.forEach(page -> pages().destroyPage(device, page, block.made.pageBytes()));
            if (block.address != 0) {
                pages().unreserve(device, block.address, bytes);
            }
        } else if (block.made.memory() == Memory.PINNED) {
            pinned().freePinned(device, stage.release("pinned memory", region.address()), bytes);
        } else if (bytes > LARGE && pageable.remove(region)) {
            HostMemory.free(region.address());
        }
    }

    void remap(int name, boolean moves) {
        Block block = block(name);
        if (!moves) {
            unmap(block);
            map(block);
            return;
        }
        long fresh = reserve(block);
        unmap(block);
        long old = block.address;
        block.address = fresh;
        pages().unreserve(block.made.device(), old, block.made.bytes());
        map(block);
    }

    void refuse(Refuse it) {
        try {
            switch (it.memory()) {
                case PINNED -> pinned().allocatePinned(it.device(), it.bytes());
                case MAPPED -> pages().createPage(it.device(), it.bytes());
                default -> stage.memory.allocate(it.device(), it.bytes());
            }
        } catch (OutOfDeviceMemoryException expected) {
            return;
        }
        throw new Stop(Kind.WRONG_ANSWER, "a request for " + it.bytes() + " bytes to be refused", "it succeeded");
    }

    void grant(int name, int peer) {
        Block block = block(name);
        for (int i = 0; i < block.pages.size(); i++) {
            pages().grantAccess(
                            block.made.device(),
                            block.address + i * block.made.pageBytes(),
                            block.made.pageBytes(),
                            peer);
        }
    }

    /** Gives back all that is left, once the queued work has been waited for. */
    void freeAll(boolean failed) {
        List.copyOf(live.keySet()).forEach(this::free);
        pageable.forEach(failed ? Stage::retire : region -> HostMemory.free(region.address()));
        pageable.clear();
        direct.clear();
    }

    private long reserve(Block block) {
        return pages().reserve(block.made.device(), block.made.bytes());
    }

    private void map(Block block) {
        for (; block.mapped < block.pages.size(); block.mapped++) {
            long address = block.address + block.mapped * block.made.pageBytes();
            pages().map(block.made.device(), address, block.made.pageBytes(), block.pages.get(block.mapped));
        }
    }

    private void unmap(Block block) {
        while (block.mapped > 0) {
            pages().unmap(
                            block.made.device(),
                            block.address + --block.mapped * block.made.pageBytes(),
                            block.made.pageBytes());
        }
    }

    private VirtualMemory pages() {
        return stage.session.capability(VirtualMemory.class);
    }

    private PinnedMemory pinned() {
        return stage.session.capability(PinnedMemory.class);
    }
}
