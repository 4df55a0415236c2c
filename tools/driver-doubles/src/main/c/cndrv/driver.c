/* CNDrv: devices, contexts, virtual memory and launches. Its context is apart from CNRT's current device. */
#include <stdio.h>
#include <string.h>

#define BANG_DRIVER
#include "../cnrt/bang_double.h"

/* A CNdev needs all of its 64 bits, and is not an ordinal. */
static const uint64_t FIRST_DEVICE = UINT64_C(0xDE7100000010);

enum { ON_DEVICE = 1, READ_WRITE = 0, READ_ONLY = 1, BLOCK_CLASS = 1 };

typedef struct {
    int type;
    unsigned ordinal;
} Location;

typedef struct {
    int type, handle_type;
    Location location;
    unsigned char compression, security;
} Properties;

typedef struct {
    Location location;
    unsigned access, cache, cache_pinning;
} Grant;

_Static_assert(sizeof(Properties) == 20 && sizeof(Grant) == 20, "CNmemAllocationProp and CNmemAccessDesc");

#define ENTER_INITIALIZED \
    ENTER;                \
    if (!driver_initialized()) return BANG_NOT_INITIALIZED

/* Also declares `device`, the ordinal of a CNdev. */
#define ENTER_DEVICE(handle)                                                  \
    ENTER_INITIALIZED;                                                        \
    if (handle - FIRST_DEVICE >= (uint64_t)device_count()) return BANG_BAD_DEVICE; \
    int device = (int)(handle - FIRST_DEVICE)

/* Also declares `device`, that of the thread's context. */
#define ENTER_CONTEXT  \
    ENTER_INITIALIZED; \
    int device;        \
    CHECK(context_bound(&device))

int cnInit(unsigned flags) {
    ENTER;
    EXPECT(flags == 0);
    if (!device_count()) return BANG_NO_DEVICE;
    driver_set_initialized(true);
    return 0;
}

int cnGetLibVersion(int *major, int *minor, int *patch) {
    ENTER;
    return bang_version(21505, major, minor, patch);
}

int cnGetErrorName(int code, const char **name) {
    static _Thread_local char text[32];
    snprintf(text, sizeof text, "CN_ERROR_%d", code);
    *name = code ? text : "CN_SUCCESS";
    return 0;
}

int cnGetErrorString(int code, const char **text) {
    *text = bang_text(code);
    return 0;
}

int cnDeviceGetCount(int *count) {
    ENTER_INITIALIZED;
    EXPECT(count);
    *count = device_count();
    return 0;
}

int cnDeviceGet(uint64_t *handle, int ordinal) {
    ENTER_INITIALIZED;
    CHECK(device_check(ordinal));
    EXPECT(handle);
    *handle = FIRST_DEVICE + (uint64_t)ordinal;
    return 0;
}

int cnDeviceGetName(char *name, unsigned length, uint64_t handle) {
    ENTER_DEVICE(handle);
    char whole[32];
    EXPECT(name && (unsigned)snprintf(whole, sizeof whole, "BANG test double %d", device) < length);
    strcpy(name, whole);
    return 0;
}

int cnDeviceTotalMem(uint64_t *bytes, uint64_t handle) {
    ENTER_DEVICE(handle);
    (void)device;
    EXPECT(bytes);
    *bytes = device_capacity();
    return 0;
}

int cnDeviceGetAttribute(int *value, int attribute, uint64_t handle) {
    ENTER_DEVICE(handle);
    enum { VIRTUAL_MEMORY = 0x30B, CAN_MAP_HOST_MEMORY = 0x30F };
    (void)device;
    EXPECT(value && (attribute == VIRTUAL_MEMORY || attribute == CAN_MAP_HOST_MEMORY));
    *value = attribute == VIRTUAL_MEMORY && setting("virtual_memory", 1);
    return 0;
}

int cnSharedContextAcquire(Handle *context, uint64_t handle) {
    ENTER_DEVICE(handle);
    EXPECT(context);
    *context = device_retain(device);
    return 0;
}

int cnSharedContextRelease(uint64_t handle) {
    ENTER_DEVICE(handle);
    return bang_code(device_release(device));
}

int cnCtxGetCurrent(Handle *context) {
    ENTER_INITIALIZED;
    EXPECT(context);
    *context = context_current();
    return 0;
}

int cnCtxSetCurrent(Handle context) {
    ENTER_INITIALIZED;
    return bang_code(context_set(context));
}

int cnCtxSync(void) {
    ENTER_CONTEXT;
    return bang_code(device_synchronize(device));
}

int cnQueryQueue(Handle handle) {
    ENTER_CONTEXT;
    Stream *queue;
    CHECK(bang_queue(device, handle, &queue));
    return bang_code(stream_query(queue));
}

int cnQueryNotifier(Handle notifier) {
    ENTER_CONTEXT;
    return bang_code(event_query(notifier));
}

static int check_properties(const Properties *properties) {
    if (!setting("virtual_memory", 1)) return BANG_UNSUPPORTED;
    EXPECT(properties && properties->type == 1 && (unsigned)properties->handle_type <= 1);
    EXPECT(properties->location.type == ON_DEVICE && !properties->compression && !properties->security);
    return bang_code(device_check((int)properties->location.ordinal));
}

int cnMemGetAllocationGranularity(uint64_t *granularity, const Properties *properties, unsigned option) {
    ENTER_INITIALIZED;
    TRY(check_properties(properties));
    EXPECT(granularity && option <= 1);
    *granularity = PAGE_GRANULARITY;
    return 0;
}

int cnMemAddressReserve(Address *address, uint64_t bytes, uint64_t alignment, Address hint, uint64_t flags) {
    ENTER_CONTEXT;
    EXPECT(flags == 0 && hint % PAGE_GRANULARITY == 0);
    return bang_code(address_reserve(device, bytes, alignment, address));
}

int cnMemAddressFree(Address address, uint64_t bytes) {
    ENTER_CONTEXT;
    return bang_code(address_free(address, bytes));
}

int cnMemCreate(Handle *page, uint64_t bytes, const Properties *properties, uint64_t flags) {
    ENTER_CONTEXT;
    TRY(check_properties(properties));
    EXPECT(flags == 0);
    return bang_code(page_create((int)properties->location.ordinal, bytes, page));
}

int cnMemRelease(Handle page) {
    ENTER_CONTEXT;
    return bang_code(page_release(page));
}

int cnMemMap(Address address, uint64_t bytes, uint64_t offset, Handle page, uint64_t flags) {
    ENTER_CONTEXT;
    EXPECT(offset == 0 && flags == 0);
    return bang_code(page_map(address, bytes, page, MAP_ONCE));
}

int cnMemUnmap(Address address, uint64_t bytes) {
    ENTER_CONTEXT;
    return bang_code(page_unmap(address, bytes));
}

int cnMemSetAccess(Address address, uint64_t bytes, const Grant *grant, uint64_t count) {
    ENTER_CONTEXT;
    EXPECT(grant && count == 1 && grant->location.type == ON_DEVICE);
    EXPECT(grant->access <= READ_ONLY && grant->cache <= 3 && grant->cache_pinning <= 1);
    return bang_code(page_set_access(address, bytes, (int)grant->location.ordinal, true, grant->access == READ_WRITE));
}

int cnModuleLoadFatBinary(const void *image, Handle *module) {
    ENTER_CONTEXT;
    return bang_code(module_load(device, image, 0, module));
}

int cnModuleUnload(Handle module) {
    ENTER_CONTEXT;
    return bang_code(module_unload(device, module));
}

int cnModuleGetKernel(Handle module, const char *name, Handle *kernel) {
    ENTER_CONTEXT;
    return bang_code(module_kernel(device, module, name, kernel));
}

/* A union's class is its number of cores, and its tasks along x fill whole unions. */
int cnInvokeKernel(Handle kernel, unsigned x, unsigned y, unsigned z, unsigned class, unsigned reserved, Handle handle,
                   void **parameters, void **extra) {
    ENTER_CONTEXT;
    Stream *queue;
    CHECK(bang_queue(device, handle, &queue));
    bool is_union = class >= CORES_PER_CLUSTER && class <= 16 * CORES_PER_CLUSTER && (class & (class - 1)) == 0;
    EXPECT(reserved == 0 && (class == BLOCK_CLASS || (is_union && x % class == 0)));
    return bang_code(launch(device, queue, kernel, (Shape){{x, y, z}, {1, 1, 1}, 0, class}, parameters, extra, 0));
}
