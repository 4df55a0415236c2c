package io.accelport.plugin.npu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.backend.CollectiveCalls;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.PeerTransfer;
import java.util.List;
import java.util.function.ToIntFunction;

/** A release of HCCL that takes sends and receives as a batch. Its plain send waits for the receive. */
interface BatchingHcclApi extends HcclApi, CollectiveCalls.Grouped {
    // HcclSendRecvItem, which starts with 0 for a send and 1 for a receive.
    int ITEM_BYTES = 32;
    int ITEM_ADDRESS = 8;
    int ITEM_COUNT = 16;
    int ITEM_TYPE = 24;
    int ITEM_PEER = 28;

    @Symbol("HcclBatchSendRecv")
    int batch(long items, int itemCount, long communicator, long stream);

    @Override
    @Symbol("HcclBatchSendRecv")
    default int exchange(
            Scratch scratch,
            List<PeerTransfer> transfers,
            ToIntFunction<ElementType> types,
            long communicator,
            long stream) {
        long items = scratch.allocate(transfers.size() * ITEM_BYTES);
        long item = items;
        for (PeerTransfer transfer : transfers) {
            scratch.putInt(item, transfer.isSend() ? 0 : 1);
            scratch.putLong(item + ITEM_ADDRESS, transfer.address());
            scratch.putLong(item + ITEM_COUNT, transfer.count());
            scratch.putInt(item + ITEM_TYPE, types.applyAsInt(transfer.type()));
            scratch.putInt(item + ITEM_PEER, transfer.peer());
            item += ITEM_BYTES;
        }
        return batch(items, transfers.size(), communicator, stream);
    }
}
