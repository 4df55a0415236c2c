package io.accelport.plugin.bang;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.backend.CollectiveCalls;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.PeerTransfer;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** CNCL, Cambricon's collectives. */
interface CnclApi extends CollectiveCalls.Grouped {
    /** The header's constant says 128, which leaves out the hash after the data. */
    int ID_BYTES = 136;

    int IN_PROGRESS = 6;

    @Override
    @Symbol("cnclGetCliqueId")
    int newId(long idOut);

    int cnclInitComms(long communicatorsOut, int localCount, long devices, long ranks, int worldSize, long id);

    @Override
    @Symbol("cnclInitComms")
    default int join(Scratch scratch, long communicatorOut, long id, int worldSize, int rank, int device) {
        long devices = scratch.word();
        long ranks = scratch.word();
        scratch.putInt(devices, device);
        scratch.putInt(ranks, rank);
        return cnclInitComms(communicatorOut, 1, devices, ranks, worldSize, id);
    }

    @Override
    @Symbol("cnclFreeComm")
    int leave(long communicator);

    @Override
    @Symbol("cnclAbortComm")
    int abort(long communicator);

    /** Cambricon's PyTorch port aborts from its watchdog's thread too. */
    @Override
    default boolean abortsBlockedCalls() {
        return true;
    }

    int cnclGetCommAsyncError(long communicator);

    @Override
    @Symbol("cnclGetCommAsyncError")
    default int health(Scratch scratch, long communicator) {
        int state = cnclGetCommAsyncError(communicator);
        return state == IN_PROGRESS ? 0 : state;
    }

    @Override
    @Symbol("cnclAllReduce")
    int allReduce(long source, long target, long count, int type, int reduction, long communicator, long queue);

    @Override
    @Symbol("cnclBroadcast")
    int broadcast(long source, long target, long count, int type, int root, long communicator, long queue);

    @Override
    @Symbol("cnclAllGather")
    int allGather(long source, long target, long count, int type, long communicator, long queue);

    @Override
    @Symbol("cnclReduceScatter")
    int reduceScatter(long source, long target, long count, int type, int reduction, long communicator, long queue);

    @Override
    @Symbol("cnclSend")
    int send(long source, long count, int type, int peer, long communicator, long queue);

    @Override
    @Symbol("cnclRecv")
    int receive(long target, long count, int type, int peer, long communicator, long queue);

    int cnclGroupStart();

    int cnclGroupEnd();

    @Override
    @Symbol("cnclGroupEnd")
    default int exchange(
            Scratch scratch,
            List<PeerTransfer> transfers,
            ToIntFunction<ElementType> types,
            long communicator,
            long queue) {
        int started = cnclGroupStart();
        if (started != 0) {
            return started;
        }
        int status = transferEach(transfers, types, communicator, queue);
        int ended = cnclGroupEnd();
        return status != 0 ? status : ended;
    }

    @Override
    @Symbol("cnclGetErrorStr")
    @Nullable
    String errorText(int status);
}
