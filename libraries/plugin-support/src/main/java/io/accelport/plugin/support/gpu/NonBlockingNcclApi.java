package io.accelport.plugin.support.gpu;

import io.accelport.plugin.support.ByValue;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.plugin.support.backend.CollectiveCalls;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.PeerTransfer;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The functions of NCCL and RCCL from release 2.14 on, which has non-blocking communicators. */
interface NonBlockingNcclApi extends NcclApi, CollectiveCalls.NonBlocking {
    // ncclConfig_t as release 2.14 has it. A later release reads only so many bytes, and has defaults for the rest.
    int CONFIG_BYTES = 24;
    int CONFIG_MAGIC = 8;
    int CONFIG_VERSION = 12;
    int CONFIG_BLOCKING = 16;
    int CONFIG_CLUSTER_SIZE = 20;
    int MAGIC = 0xcafebeef;
    int VERSION = 21400;
    int UNDEFINED = Integer.MIN_VALUE;

    int ncclCommInitRankConfig(long communicatorOut, int worldSize, @ByValue(ID_BYTES) long id, int rank, long config);

    @Override
    @Symbol("ncclCommInitRankConfig")
    default int beginJoin(Scratch scratch, long communicatorOut, long id, int worldSize, int rank, int device) {
        long config = scratch.allocate(CONFIG_BYTES);
        scratch.putLong(config, CONFIG_BYTES);
        scratch.putInt(config + CONFIG_MAGIC, MAGIC);
        scratch.putInt(config + CONFIG_VERSION, VERSION);
        scratch.putInt(config + CONFIG_BLOCKING, 0);
        scratch.putInt(config + CONFIG_CLUSTER_SIZE, UNDEFINED);
        return ncclCommInitRankConfig(communicatorOut, worldSize, id, rank, config);
    }

    @Override
    @Symbol("ncclCommFinalize")
    int beginLeave(long communicator);

    @Override
    @Symbol("ncclCommGetAsyncError")
    default int progress(Scratch scratch, long communicator) {
        return state(scratch, communicator);
    }

    @Override
    default boolean isInProgress(int status) {
        return status == IN_PROGRESS;
    }

    int ncclGroupStart();

    int ncclGroupEnd();

    @Override
    @Symbol("ncclGroupEnd")
    default int exchange(
            Scratch scratch,
            List<PeerTransfer> transfers,
            ToIntFunction<ElementType> types,
            long communicator,
            long stream) {
        int started = ncclGroupStart();
        if (started != 0) {
            return started;
        }
        int status = transferEach(transfers, types, communicator, stream);
        int ended = ncclGroupEnd();
        return status != 0 ? status : ended;
    }

    /** Ignores its argument: the message is the last warning in the whole process. */
    @Nullable
    String ncclGetLastError(long communicator);

    /** The codes are few, so two ranks on one GPU are only an "invalid usage" without the warning. */
    @Override
    default @Nullable String errorText(int status) {
        String text = ncclGetErrorString(status);
        String warning = ncclGetLastError(0);
        return warning == null || warning.isBlank() ? text : text + "; the last warning was: " + warning.strip();
    }
}
