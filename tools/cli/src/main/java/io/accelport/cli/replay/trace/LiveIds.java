package io.accelport.cli.replay.trace;

import java.util.Arrays;

/** The slot of each live block ID. IDs arrive in rising order, so two sorted arrays do, at 12 bytes for each. */
final class LiveIds {
    static final int NOT_LIVE = -1;

    private long[] ids = new long[64];
    private int[] slots = new int[64];
    private int length;

    void add(long id, int slot) {
        if (length == ids.length) {
            makeRoom();
        }
        ids[length] = id;
        slots[length++] = slot;
    }

    int slotOf(long id) {
        int index = Arrays.binarySearch(ids, 0, length, id);
        return index < 0 ? NOT_LIVE : slots[index];
    }

    /** The ID must be live. */
    void remove(long id) {
        slots[Arrays.binarySearch(ids, 0, length, id)] = NOT_LIVE;
    }

    private void makeRoom() {
        int kept = 0;
        for (int i = 0; i < length; i++) {
            if (slots[i] != NOT_LIVE) {
                ids[kept] = ids[i];
                slots[kept++] = slots[i];
            }
        }
        length = kept;
        if (kept > ids.length / 2) {
            ids = Arrays.copyOf(ids, 2 * ids.length);
            slots = Arrays.copyOf(slots, ids.length);
        }
    }
}
