package io.accelport.allocator.internal.cache;

import io.accelport.allocator.PoolId;
import io.accelport.spi.BadArgumentException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Which blocks of one private pool were live at one instant, so that a captured graph can find them there again. */
public final class Checkpoint {
    /** A block that a restore handed out, with its stream's handle. */
    public record Recreated(Block block, long requestedBytes, long stream) {}

    /** What a restore did. An address can be in both lists. */
    public record Delta(List<Long> freed, List<Recreated> recreated) {}

    private record Place(Segment segment, long address, long size, long requested) {}

    private final DeviceState device;
    private final PrivatePool owner;
    private final List<Place> places = new ArrayList<>();

    /** The caller holds the device's lock. */
    Checkpoint(DeviceState device, PrivatePool owner) {
        this.device = device;
        this.owner = owner;
        for (BlockPool pool : pools()) {
            pool.home.locked(() -> pool.activeBlocks().stream()
                    .filter(block -> block.state == Block.LIVE)
                    .forEach(
                            block -> places.add(new Place(block.segment, block.address, block.size, block.requested))));
        }
    }

    public PoolId pool() {
        return owner.id;
    }

    /** The caller holds the device's lock. Whatever it refuses, it refuses before it frees anything. */
    Delta restore(DeviceState target, PendingFrees pending, boolean routing) {
        if (target != device) {
            throw refusal("it was taken on another device");
        }
        device.requireOpen();
        boolean mustWait = false;
        for (BlockPool pool : pools()) {
            mustWait |= pool.home.compute(() -> usedByOtherStreams(pool));
        }
        if (mustWait && routing) {
            throw refusal("it would have to wait for other streams while allocations go to a private pool");
        }
        places.forEach(place -> place.segment().pool.home.locked(() -> requireMemory(place)));

        List<Long> freed = freeLiveBlocks(pending);
        if (!routing && !pending.isEmpty() && pools().stream().anyMatch(Checkpoint::hasActiveBlocks)) {
            device.runUnlocked(pending::drain);
            places.forEach(place -> place.segment().pool.home.locked(() -> requireMemory(place)));
        }
        return new Delta(freed, recreate());
    }

    private boolean usedByOtherStreams(BlockPool pool) {
        boolean used = false;
        for (Block block : pool.activeBlocks()) {
            if (block.shares > 0) {
                throw refusal("the block at 0x" + Long.toHexString(block.address) + " is shared with another process");
            }
            used |= block.state == Block.PENDING || block.useCount > 0;
        }
        return used;
    }

    private static boolean hasActiveBlocks(BlockPool pool) {
        return pool.home.compute(() -> !pool.activeBlocks().isEmpty());
    }

    private void requireMemory(Place place) {
        Segment segment = place.segment();
        PageTable table = segment.pages;
        boolean present = !segment.isReleased() && !segment.pool.home.forgotten;
        if (table != null) {
            long firstPage = segment.pageStart(place.address());
            for (long page = firstPage; page < place.address() + place.size(); page += table.pageSize) {
                present &= table.handles.containsKey(page);
            }
        }
        if (!present) {
            throw refusal("the memory at 0x" + Long.toHexString(place.address()) + " has been released since");
        }
    }

    private List<Long> freeLiveBlocks(PendingFrees pending) {
        List<Long> freed = new ArrayList<>();
        List<Block> waiting = new ArrayList<>();
        for (BlockPool pool : pools()) {
            pool.home.locked(() -> {
                for (Block block : pool.activeBlocks()) {
                    if (block.state == Block.LIVE) {
                        freed.add(block.address);
                        if (pool.giveBack(block, List.of())) {
                            waiting.add(block);
                        }
                    }
                }
            });
        }
        waiting.forEach(block -> pending.add(block, true));
        return List.copyOf(freed);
    }

    private List<Recreated> recreate() {
        List<Recreated> recreated = new ArrayList<>();
        List<Stripe> stripes = device.ledger.lockAll();
        try {
            for (StreamCache stream : device.ledger.lockedStreams()) {
                if (stream.pools().stream()
                        .anyMatch(pool ->
                                pool.owner == owner && !pool.activeBlocks().isEmpty())) {
                    throw refusal("another thread allocated from the pool meanwhile");
                }
            }
            Block rest = null;
            for (Place place : places) {
                BlockPool pool = place.segment().pool;
                Block free = rest != null && rest.covers(place.address(), place.size(), Block.FREE)
                        ? rest
                        : place.segment().covering(place.address(), place.size(), Block.FREE);
                Block block = pool.claimAt(Objects.requireNonNull(free), place.address(), place.size());
                pool.handOut(block, place.requested(), device.rules, List.of());
                recreated.add(new Recreated(block, place.requested(), pool.home.handle));
                rest = block.next();
            }
        } finally {
            device.ledger.unlockAll(stripes);
        }
        return List.copyOf(recreated);
    }

    private List<BlockPool> pools() {
        return device.pools(pool -> pool.owner == owner);
    }

    private BadArgumentException refusal(String reason) {
        return new BadArgumentException("Cannot restore the checkpoint of pool " + owner.id + ": " + reason + ".");
    }
}
