package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.ByValue;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.backend.CollectiveCalls;
import org.jspecify.annotations.Nullable;

/** The functions of every release of NCCL. RCCL exports the same ones, under the same names. */
interface NcclApi extends CollectiveCalls {
    int ID_BYTES = 128;
    int IN_PROGRESS = 7;

    @Override
    @Symbol("ncclGetUniqueId")
    int newId(long idOut);

    int ncclCommInitRank(long communicatorOut, int worldSize, @ByValue(ID_BYTES) long id, int rank);

    @Override
    @Symbol("ncclCommInitRank")
    default int join(Scratch scratch, long communicatorOut, long id, int worldSize, int rank, int device) {
        return ncclCommInitRank(communicatorOut, worldSize, id, rank);
    }

    @Override
    @Symbol("ncclCommDestroy")
    int leave(long communicator);

    @Override
    @Symbol("ncclCommAbort")
    int abort(long communicator);

    int ncclCommGetAsyncError(long communicator, long statusOut);

    @Override
    @Symbol("ncclCommGetAsyncError")
    default int health(Scratch scratch, long communicator) {
        int state = state(scratch, communicator);
        return state == IN_PROGRESS ? 0 : state;
    }

    default int state(Scratch scratch, long communicator) {
        long out = scratch.word();
        int status = ncclCommGetAsyncError(communicator, out);
        return status != 0 ? status : scratch.getInt(out);
    }

    /** NVIDIA calls that safe only for a non-blocking communicator, but a blocking one has no other way out. */
    @Override
    default boolean abortsBlockedCalls() {
        return true;
    }

    @Override
    @Symbol("ncclAllReduce")
    int allReduce(long source, long target, long count, int type, int reduction, long communicator, long stream);

    @Override
    @Symbol("ncclBroadcast")
    int broadcast(long source, long target, long count, int type, int root, long communicator, long stream);

    @Override
    @Symbol("ncclAllGather")
    int allGather(long source, long target, long count, int type, long communicator, long stream);

    @Override
    @Symbol("ncclReduceScatter")
    int reduceScatter(long source, long target, long count, int type, int reduction, long communicator, long stream);

    @Override
    @Symbol("ncclSend")
    int send(long source, long count, int type, int peer, long communicator, long stream);

    @Override
    @Symbol("ncclRecv")
    int receive(long target, long count, int type, int peer, long communicator, long stream);

    @Nullable
    String ncclGetErrorString(int status);

    @Override
    default @Nullable String errorText(int status) {
        return ncclGetErrorString(status);
    }
}
