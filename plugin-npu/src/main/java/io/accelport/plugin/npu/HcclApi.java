package io.accelport.plugin.npu;

import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.backend.CollectiveCalls;
import org.jspecify.annotations.Nullable;

/** HCCL, Huawei's collectives. */
interface HcclApi extends CollectiveCalls {
    int ID_BYTES = 4108;

    @Override
    @Symbol("HcclGetRootInfo")
    int newId(long idOut);

    @Symbol("HcclCommInitRootInfo")
    int initialize(int worldSize, long id, int rank, long communicatorOut);

    @Override
    @Symbol("HcclCommInitRootInfo")
    default int join(Scratch scratch, long communicatorOut, long id, int worldSize, int rank, int device) {
        return initialize(worldSize, id, rank, communicatorOut);
    }

    @Override
    @Symbol("HcclCommDestroy")
    int leave(long communicator);

    /** HCCL has no call that gives up unfinished work. */
    @Override
    @Symbol("HcclCommDestroy")
    int abort(long communicator);

    @Symbol("HcclGetCommAsyncError")
    int backgroundError(long communicator, long statusOut);

    @Override
    @Symbol("HcclGetCommAsyncError")
    default int health(Scratch scratch, long communicator) {
        long out = scratch.word();
        int status = backgroundError(communicator, out);
        return status != 0 ? status : scratch.getInt(out);
    }

    @Override
    @Symbol("HcclAllReduce")
    int allReduce(long source, long target, long count, int type, int reduction, long communicator, long stream);

    @Symbol("HcclBroadcast")
    int broadcastInPlace(long address, long count, int type, int root, long communicator, long stream);

    @Override
    @Symbol("HcclBroadcast")
    default int broadcast(long source, long target, long count, int type, int root, long communicator, long stream) {
        return broadcastInPlace(target, count, type, root, communicator, stream);
    }

    @Override
    @Symbol("HcclAllGather")
    int allGather(long source, long target, long count, int type, long communicator, long stream);

    @Override
    @Symbol("HcclReduceScatter")
    int reduceScatter(long source, long target, long count, int type, int reduction, long communicator, long stream);

    @Override
    @Symbol("HcclSend")
    int send(long source, long count, int type, int peer, long communicator, long stream);

    @Override
    @Symbol("HcclRecv")
    int receive(long target, long count, int type, int peer, long communicator, long stream);

    @Override
    @Symbol("HcclGetErrorString")
    @Nullable
    String errorText(int status);
}
