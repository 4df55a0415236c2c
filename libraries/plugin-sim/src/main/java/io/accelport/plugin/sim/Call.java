package io.accelport.plugin.sim;

/** A kind of call into the simulated driver, named after its SPI method. Later releases may add more. */
public enum Call {
    /** {@code BackendProvider.open}. */
    OPEN,
    /** {@code Backend.close}. */
    CLOSE,
    /** {@code Handover.detach}. */
    DETACH,
    /** {@code DeviceGuardProvider.bind}. */
    BIND,
    /** {@code DeviceGuardProvider.restore}. */
    RESTORE,
    /** {@code AllocatorHooks.allocate}. */
    ALLOCATE,
    /** {@code AllocatorHooks.free}. */
    FREE,
    /** {@code AllocatorHooks.upload}. */
    UPLOAD,
    /** {@code AllocatorHooks.download}. */
    DOWNLOAD,
    /** {@code AllocatorHooks.copy}. */
    COPY,
    /** {@code AllocatorHooks.fill}. */
    FILL,
    /** {@code AllocatorHooks.freeBytes}. */
    FREE_BYTES,
    /** {@code StreamProvider.defaultStream}. */
    DEFAULT_STREAM,
    /** {@code StreamProvider.createStream}. */
    CREATE_STREAM,
    /** {@code StreamProvider.destroyStream}. */
    DESTROY_STREAM,
    /** {@code StreamProvider.isIdle}. */
    IS_IDLE,
    /** {@code StreamProvider.synchronizeStream}. */
    SYNCHRONIZE_STREAM,
    /** {@code StreamProvider.synchronizeDevice}. */
    SYNCHRONIZE_DEVICE,
    /** {@code StreamProvider.createEvent}. */
    CREATE_EVENT,
    /** {@code StreamProvider.record}. */
    RECORD,
    /** {@code StreamProvider.waitFor}. */
    WAIT_FOR,
    /** {@code StreamProvider.isFinished}. */
    IS_FINISHED,
    /** {@code StreamProvider.synchronizeEvent}. */
    SYNCHRONIZE_EVENT,
    /** {@code StreamProvider.elapsedNanos}. */
    ELAPSED_NANOS,
    /** {@code StreamProvider.destroyEvent}. */
    DESTROY_EVENT,
    /** {@code PinnedMemory.allocatePinned}. */
    ALLOCATE_PINNED,
    /** {@code PinnedMemory.freePinned}. */
    FREE_PINNED,
    /** {@code PeerAccess.enableAccess}. */
    ENABLE_ACCESS,
    /** {@code PeerAccess.copyPeer}. */
    COPY_PEER,
    /** {@code VirtualMemory.reserve}. */
    RESERVE,
    /** {@code VirtualMemory.unreserve}. */
    UNRESERVE,
    /** {@code VirtualMemory.createPage}. */
    CREATE_PAGE,
    /** {@code VirtualMemory.destroyPage}. */
    DESTROY_PAGE,
    /** {@code VirtualMemory.map}. */
    MAP,
    /** {@code VirtualMemory.unmap}. */
    UNMAP,
    /** {@code VirtualMemory.grantAccess}. */
    GRANT_ACCESS,
    /** {@code IpcMemory.export}. */
    EXPORT,
    /** {@code IpcMemory.withdraw}. */
    WITHDRAW,
    /** {@code IpcMemory.openImport}. */
    OPEN_IMPORT,
    /** {@code IpcMemory.closeImport}. */
    CLOSE_IMPORT
}
