package io.accelport.plugin.sim;

import io.accelport.plugin.sim.AddressSpace.Mapping;
import io.accelport.plugin.sim.AddressSpace.Origin;
import io.accelport.spi.memory.VirtualMemory;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Reservations, pages and the mappings between them. */
final class SimVirtualMemory implements VirtualMemory {
    private static final long GRANULARITY = 2L << 20;

    private final Driver driver;
    private final NavigableMap<Long, Reservation> reservations = new TreeMap<>();
    private final Map<Long, Page> pages = new HashMap<>();
    private final Map<Storage, Integer> timesMapped = new HashMap<>();

    private record Reservation(int device, long bytes) {}

    private record Page(int device, Storage storage) {}

    SimVirtualMemory(Driver driver) {
        this.driver = driver;
    }

    @Override
    public long granularity(int device) {
        return GRANULARITY;
    }

    @Override
    public long reserve(int device, long bytes) {
        return driver.call(Call.RESERVE, device, on -> {
            checkWholePages(bytes);
            long address = driver.addresses.claim(bytes, GRANULARITY);
            reservations.put(address, new Reservation(device, bytes));
            return address;
        });
    }

    @Override
    public void unreserve(int device, long address, long bytes) {
        driver.run(Call.UNRESERVE, device, on -> {
            Misuse.unless(
                    new Reservation(device, bytes).equals(reservations.get(address)),
                    "the range is not one reservation of this device");
            Misuse.unless(driver.addresses.isEmpty(address, bytes), "a page is still mapped in the reservation");
            reservations.remove(address);
        });
    }

    @Override
    public long createPage(int device, long bytes) {
        return driver.call(Call.CREATE_PAGE, device, on -> {
            checkWholePages(bytes);
            long handle = driver.newHandle();
            pages.put(handle, new Page(device, driver.take(on, Call.CREATE_PAGE, bytes)));
            return handle;
        });
    }

    @Override
    public void destroyPage(int device, long page, long bytes) {
        driver.run(Call.DESTROY_PAGE, device, on -> {
            Storage storage = storageOf(device, page, bytes);
            Misuse.unless(!timesMapped.containsKey(storage), "the page is still mapped");
            pages.remove(page);
            driver.giveBack(on, storage);
        });
    }

    @Override
    public void map(int device, long address, long bytes, long page) {
        driver.run(Call.MAP, device, on -> {
            Storage storage = storageOf(device, page, bytes);
            checkWholePages(address);
            Map.Entry<Long, Reservation> around = reservations.floorEntry(address);
            Misuse.unless(
                    around != null
                            && around.getValue().device() == device
                            && address - around.getKey() <= around.getValue().bytes() - bytes,
                    "the range is not inside a reservation of this device");
            Misuse.unless(driver.addresses.isEmpty(address, bytes), "a page is already mapped in the range");
            Misuse.unless(mapsPageTwice() || !timesMapped.containsKey(storage), "the page is already mapped");
            timesMapped.merge(storage, 1, Integer::sum);
            driver.addresses.add(Origin.PAGE, on, address, storage);
        });
    }

    @Override
    public void unmap(int device, long address, long bytes) {
        driver.run(Call.UNMAP, device, on -> {
            Mapping mapping = driver.addresses.exactly(Origin.PAGE, on, address, bytes);
            driver.beforeFree(on);
            driver.addresses.remove(mapping);
            timesMapped.computeIfPresent(mapping.storage(), (storage, times) -> times == 1 ? null : times - 1);
        });
    }

    @Override
    public void grantAccess(int device, long address, long bytes, int peer) {
        driver.run(Call.GRANT_ACCESS, device, on -> {
            Misuse.unless(driver.peers.canAccess(device, peer), "the peer is not another device");
            driver.addresses.exactly(Origin.PAGE, on, address, bytes).openTo().add(peer);
        });
    }

    @Override
    public boolean mapsPageTwice() {
        return driver.model.mapsPageTwice();
    }

    int liveReservations() {
        return reservations.size();
    }

    private Storage storageOf(int device, long handle, long bytes) {
        Page page = pages.get(handle);
        if (page == null || page.device() != device || page.storage().size() != bytes) {
            throw new Misuse("the device has no page " + handle + " of " + bytes + " bytes");
        }
        return page.storage();
    }

    private static void checkWholePages(long value) {
        Misuse.unless(value > 0 && value % GRANULARITY == 0, "a size or address is not a multiple of the granularity");
    }
}
