package io.accelport.plugin.support.gpu;

/** The functions and numbers that are the same in both drivers. Each function returns a status. */
public interface GpuCalls {
    /** The answer of a query about unfinished work. */
    int NOT_READY = 600;
    /** The answer to enabling a peer again. */
    int PEER_ALREADY_ENABLED = 704;
    /** The flag of a stream that does not wait for the default one. */
    int STREAM_NON_BLOCKING = 1;
    /** The flag of an event that takes no time stamps. */
    int EVENT_DISABLE_TIMING = 2;
    /** The flag of host memory that is pinned for all devices. */
    int HOST_PORTABLE = 1;
    /** The flag of host memory that kernels can reach. */
    int HOST_MAPPED = 2;
    /** In a launch's extra options, comes before the address of the packed arguments. */
    int LAUNCH_BUFFER_POINTER = 1;
    /** In a launch's extra options, comes before the address of their size. */
    int LAUNCH_BUFFER_SIZE = 2;
    /** The size of an IPC memory handle. */
    int IPC_HANDLE_BYTES = 64;

    /** Waits for all of the current device's streams. */
    int synchronizeDevice();

    /** Writes the numbers of the least and the most urgent priority. */
    int priorityRange(long leastOut, long greatestOut);

    /** Creates a stream. */
    int createStream(long streamOut, int flags, int priority);

    /** Destroys a stream. */
    int destroyStream(long stream);

    /** Answers {@link #NOT_READY} for a busy stream. */
    int queryStream(long stream);

    /** Waits for a stream. */
    int synchronizeStream(long stream);

    /** Makes a stream wait for an event. */
    int waitForEvent(long stream, long event, int flags);

    /** Creates an event. */
    int createEvent(long eventOut, int flags);

    /** Records an event. */
    int recordEvent(long event, long stream);

    /** Answers {@link #NOT_READY} for an unfinished event. */
    int queryEvent(long event);

    /** Waits for an event. */
    int synchronizeEvent(long event);

    /** Writes the milliseconds between two events. */
    int elapsedTime(long millisecondsOut, long start, long end);

    /** Destroys an event. */
    int destroyEvent(long event);

    /** Writes the current device's free and total bytes. */
    int memoryInfo(long freeOut, long totalOut);

    /** Allocates pinned memory. */
    int allocateHost(long addressOut, long bytes, int flags);

    /** Frees pinned memory. */
    int freeHost(long address);

    /** Pins ordinary memory. */
    int registerHost(long address, long bytes, int flags);

    /** Unpins it. */
    int unregisterHost(long address);

    /** Writes the address by which kernels reach mapped host memory. */
    int hostAddressOnDevice(long addressOut, long hostAddress, int flags);

    /** Writes an allocation's IPC handle. */
    int exportMemory(long handleOut, long address);

    /** Maps another process's allocation, whose handle goes by value. */
    int importMemory(long addressOut, long handle, int flags);

    /** Unmaps it. */
    int closeImport(long address);

    /** Writes the start and the size of the allocation that holds an address. It may be absent. */
    int addressRange(long startOut, long bytesOut, long address);

    /** Loads a module. */
    int loadModule(long moduleOut, long image);

    /** Unloads a module. */
    int unloadModule(long module);

    /** Finds a kernel. */
    int findKernel(long kernelOut, long module, long name);

    /** Queues a kernel. */
    int launch(
            long kernel,
            int gridX,
            int gridY,
            int gridZ,
            int blockX,
            int blockY,
            int blockZ,
            int sharedBytes,
            long stream,
            long pointers,
            long extra);
}
