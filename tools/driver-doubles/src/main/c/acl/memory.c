/* AscendCL's allocation, copies, fills and IPC. Freeing and the synchronous calls wait for no stream. */
#include <string.h>

#include "acl_double.h"

enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, INFERRED_KIND };
enum { TAIL = 32, COPY_ALIGNMENT = 64, LAST_POLICY = 7, HOST_PAGE = 4096, KEY_BYTES = 65 };
enum { REGISTER_MAPPED = 0x2, REGISTER_PINNED = 0x10000000 };

int aclrtGetMemInfo(int attribute, size_t *free_bytes, size_t *total_bytes) {
    ENTER_BOUND;
    enum { DDR, HBM };
    EXPECT(free_bytes && total_bytes && (attribute == DDR || attribute == HBM));
    *free_bytes = attribute == HBM ? device_free_bytes(device) : 0;
    *total_bytes = attribute == HBM ? device_capacity() : 0;
    return 0;
}

static int allocate(int device, Address *address, size_t bytes, size_t tail, unsigned policy) {
    EXPECT(bytes && policy <= LAST_POLICY);
    if (bytes > device_capacity()) return acl_code(NO_MEMORY);
    return acl_code(memory_allocate(device, (bytes + TAIL - 1) / TAIL * TAIL + tail, address));
}

int aclrtMalloc(Address *address, size_t bytes, unsigned policy) {
    ENTER_BOUND;
    return allocate(device, address, bytes, TAIL, policy);
}

int aclrtMallocAlign32(Address *address, size_t bytes, unsigned policy) {
    ENTER_BOUND;
    return allocate(device, address, bytes, 0, policy);
}

int aclrtMemAllocManaged(Address *address, uint64_t bytes, uint32_t flags) {
    ENTER_BOUND;
    if (!setting("mapped_memory", 1)) return acl_code(RT_UNSUPPORTED);
    EXPECT(flags == 1);
    return acl_code(memory_allocate_managed(device, bytes, address));
}

int aclrtFree(Address address) {
    ENTER_BOUND;
    EXPECT(address);
    if (ipc_is_exported(address)) violation(0, "the allocation's IPC key was not closed");
    return acl_code(memory_free(device, address));
}

int aclrtFreeWithDevSync(Address address) {
    ENTER_BOUND;
    EXPECT(address);
    CHECK(device_synchronize(device));
    return acl_code(memory_free(device, address));
}

int aclrtMallocHost(void **host, size_t bytes) {
    ENTER_BOUND;
    return acl_code(pinned_allocate(device, bytes, false, host));
}

int aclrtFreeHost(void *host) {
    ENTER_BOUND;
    return acl_code(pinned_free(host));
}

static int register_host(int device, void *host, uint64_t bytes, bool mapped, Address *address) {
    Address base;
    size_t pinned_bytes;
    if (!setting("mapped_memory", 1)) return acl_code(RT_UNSUPPORTED);
    EXPECT(address && bytes);
    if ((Address)host % HOST_PAGE) return acl_code(RT_UNALIGNED);
    if (memory_range((Address)host, &base, &pinned_bytes)) {
        CHECK(pinned_register(device, host, bytes, false));
    } else {
        EXPECT(mapped && bytes <= pinned_bytes);
    }
    return mapped ? acl_code(pinned_alias(device, host, address)) : 0;
}

int aclrtHostRegister(void *host, uint64_t bytes, int type, Address *address) {
    ENTER_BOUND;
    EXPECT(type == 0);
    return register_host(device, host, bytes, true, address);
}

int aclrtHostRegisterV2(void *host, uint64_t bytes, uint32_t flags) {
    ENTER_BOUND;
    Address address;
    EXPECT(flags && !(flags & ~(REGISTER_MAPPED | REGISTER_PINNED)));
    return register_host(device, host, bytes, flags & REGISTER_MAPPED, &address);
}

int aclrtHostGetDevicePointer(void *host, Address *address, uint32_t flags) {
    ENTER_BOUND;
    EXPECT(flags == 0);
    return acl_code(pinned_on_device(host, address));
}

int aclrtHostUnregister(void *host) {
    ENTER_BOUND;
    return acl_code(pinned_unregister(host));
}

static bool is_mapped(Address address) {
    return mapped_bytes_at(address - address % PAGE_GRANULARITY) != 0;
}

/* Ignores its kind, and neither waits for any stream nor minds alignment. */
int aclrtMemcpy(Address target, size_t capacity, Address source, size_t bytes, unsigned kind) {
    ENTER_BOUND;
    EXPECT(bytes <= capacity && kind <= INFERRED_KIND);
    if (ipc_is_remote(target) || ipc_is_remote(source)) {
        return acl_code(violation(BAD_VALUE, "an import from another device takes no blocking copy"));
    }
    if (memory_is_on_device(target) && memory_is_on_device(source) && memory_device(target) != memory_device(source) &&
        (is_mapped(target) || is_mapped(source))) {
        return acl_code(violation(BAD_VALUE, "mapped memory takes no blocking copy between devices"));
    }
    return acl_code(copy(device, NULL, END(target, INFERRED), END(source, INFERRED), bytes));
}

int aclrtMemcpyAsync(Address target, size_t capacity, Address source, size_t bytes, unsigned kind, Handle handle) {
    ENTER_STREAM(handle);
    EXPECT(bytes <= capacity && kind <= INFERRED_KIND);
    if (kind == HOST_TO_HOST) return acl_code(RT_UNSUPPORTED);
    if (kind != DEVICE_TO_DEVICE && (ipc_is_remote(target) || ipc_is_remote(source))) {
        return acl_code(violation(BAD_VALUE, "an import from another device takes no copy to or from the host"));
    }
    if (memory_is_on_device(target) && memory_is_on_device(source) && (target | source) % COPY_ALIGNMENT &&
        setting("version", 11700) < 11700) {
        return acl_code(violation(RT_UNALIGNED, "a copy on the device needs addresses that are multiples of 64"));
    }
    int to = kind == INFERRED_KIND ? INFERRED : kind == DEVICE_TO_HOST ? ON_HOST : device;
    int from = kind == INFERRED_KIND ? INFERRED : kind == HOST_TO_DEVICE ? ON_HOST : device;
    return acl_code(copy(device, stream, END(target, to), END(source, from), bytes));
}

int aclrtMemset(Address address, size_t capacity, int value, size_t bytes) {
    ENTER_BOUND;
    EXPECT(bytes <= capacity);
    return acl_code(fill(device, NULL, address, value, bytes));
}

int aclrtMemsetAsync(Address address, size_t capacity, int value, size_t bytes, Handle handle) {
    ENTER_STREAM(handle);
    EXPECT(bytes <= capacity);
    return acl_code(fill(device, stream, address, value, bytes));
}

static Status read_key(const char *text, uint64_t *key) {
    REQUIRE(text && strnlen(text, KEY_BYTES) == KEY_BYTES - 1);
    return ipc_unpack(text, KEY_BYTES - 1, key);
}

int aclrtIpcMemGetExportKey(Address address, size_t bytes, char *text, size_t room, uint64_t flags) {
    ENTER_BOUND;
    uint64_t key;
    EXPECT(text && room >= KEY_BYTES && bytes && flags <= 1);
    CHECK(range_check(device, address, bytes, true));
    CHECK(ipc_export(device, address, flags == 0, &key));
    ipc_pack(key, text, KEY_BYTES - 1);
    text[KEY_BYTES - 1] = 0;
    return 0;
}

int aclrtDeviceGetBareTgid(int *process) {
    ENTER_BOUND;
    EXPECT(process);
    *process = ipc_process_id();
    return 0;
}

int aclrtIpcMemSetImportPid(const char *text, const int *processes, size_t count) {
    ENTER_BOUND;
    uint64_t key;
    EXPECT(processes && count);
    CHECK(read_key(text, &key));
    for (size_t i = 0; i < count; i++) CHECK(ipc_allow(key, processes[i]));
    return 0;
}

int aclrtIpcMemImportByKey(Address *address, const char *text, uint64_t flags) {
    ENTER_BOUND;
    uint64_t key;
    EXPECT(flags <= 1);
    CHECK(read_key(text, &key));
    return acl_code(ipc_import(device, key, flags == 1, address));
}

int aclrtIpcMemClose(const char *text) {
    ENTER_BOUND;
    uint64_t key;
    CHECK(read_key(text, &key));
    return acl_code(ipc_close_key(key));
}
