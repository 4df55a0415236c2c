/* AscendCL's initialization, devices, contexts and peers. */
#include <string.h>

#include "acl_double.h"

#define ENTER_ANY_TIME \
    LOCKED;            \
    TRY(acl_begin(__func__, false))

/* Every aclInit counts, also one that answers that it was a repeat. */
static uint64_t initializers;

/* For each device, a bit for each peer that it has asked for. A link is set up once both of its ends have asked. */
static unsigned asked_peers[MAX_DEVICES];

__attribute__((constructor)) static void loaded(void) {
    driver_loaded((Traits){.alignment = 64,
                           .kernel_overrun = 32,
                           .pageable_copies_block = true,
                           .faults_stay_on_stream = true,
                           .faults_report_once = true});
}

__attribute__((destructor)) static void unloaded(void) {
    driver_unloaded();
}

int aclInit(const char *configuration) {
    ENTER_ANY_TIME;
    if (configuration && *configuration) return acl_code(ACL_BAD_PARAMETER);
    if (initializers++) return ACL_REPEATED_INIT;
    driver_set_initialized(true);
    return 0;
}

static int finalize(void) {
    if (!driver_initialized()) return acl_code(violation(ACL_REPEATED_FINALIZE, "the driver is not initialized"));
    for (int device = 0; device < device_count(); device++) {
        if (device_references(device)) violation(0, "device %d is still set", device);
        device_reset(device);
    }
    initializers = 0;
    driver_set_initialized(false);
    return 0;
}

int aclFinalize(void) {
    ENTER_ANY_TIME;
    return finalize();
}

int aclFinalizeReference(uint64_t *remaining) {
    ENTER_ANY_TIME;
    if (initializers > 1) {
        initializers--;
    } else {
        TRY(finalize());
    }
    if (remaining) *remaining = initializers;
    return 0;
}

int aclrtGetVersion(int *major, int *minor, int *patch) {
    ENTER_ANY_TIME;
    EXPECT(major && minor && patch);
    int version = (int)setting("version", 11700);
    *major = version / 10000;
    *minor = version / 100 % 100;
    *patch = version % 100;
    return 0;
}

int aclsysGetVersionStr(const char *package, char *version) {
    ENTER_ANY_TIME;
    EXPECT(package && version && !strcmp(package, "runtime"));
    strcpy(version, "9.1.0");
    return 0;
}

const char *aclrtGetSocName(void) {
    LOCKED;
    switch (setting("chip", 0)) {
    case CHIP_310P: return "Ascend310P3 test double";
    case CHIP_910A: return "Ascend910A test double";
    case CHIP_950: return "Ascend950PR test double";
    default: return "Ascend test double";
    }
}

int aclrtGetDeviceCount(uint32_t *count) {
    ENTER_INITIALIZED;
    EXPECT(count);
    if (!device_count()) return acl_code(RT_NO_DEVICE);
    *count = (uint32_t)device_count();
    return 0;
}

int aclrtGetDeviceInfo(uint32_t device, int attribute, int64_t *value) {
    ENTER_INITIALIZED;
    enum { AI_CORES = 101, VECTOR_CORES = 201, TOTAL_MEMORY = 301 };
    CHECK(device_check((int)device));
    EXPECT(value && (attribute == AI_CORES || attribute == VECTOR_CORES || attribute == TOTAL_MEMORY));
    *value = attribute == TOTAL_MEMORY ? (int64_t)device_capacity() : attribute == AI_CORES ? 20 : 40;
    return 0;
}

int aclrtSetDevice(int device) {
    ENTER_INITIALIZED;
    CHECK(device_check(device));
    return acl_code(context_set(device_retain(device)));
}

static void unbind_if_closed(void) {
    int device;
    if (context_device(context_current(), &device)) context_set(0);
}

int aclrtResetDevice(int device) {
    ENTER_INITIALIZED;
    CHECK(device_check(device));
    CHECK(device_release(device));
    if (!device_references(device)) asked_peers[device] = 0;
    unbind_if_closed();
    return 0;
}

int aclrtResetDeviceForce(int device) {
    ENTER_INITIALIZED;
    CHECK(device_check(device));
    if (device_references(device) > 1) violation(0, "device %d has other users", device);
    device_reset(device);
    unbind_if_closed();
    return 0;
}

int aclrtGetDevice(int *device) {
    ENTER_INITIALIZED;
    EXPECT(device);
    return acl_code(context_device(context_current(), device));
}

int aclrtCreateContext(Handle *context, int device) {
    ENTER_INITIALIZED;
    CHECK(device_check(device));
    EXPECT(context);
    return acl_code(context_set(*context = context_create(device)));
}

int aclrtDestroyContext(Handle context) {
    ENTER_INITIALIZED;
    return acl_code(context_destroy(context));
}

/* A thread cannot be unbound: null is refused. */
int aclrtSetCurrentContext(Handle context) {
    ENTER_INITIALIZED;
    int device;
    if (!context) return acl_code(ACL_BAD_PARAMETER);
    CHECK(context_device(context, &device));
    return acl_code(context_set(context));
}

int aclrtGetCurrentContext(Handle *context) {
    ENTER_INITIALIZED;
    int device;
    EXPECT(context);
    CHECK(context_device(context_current(), &device));
    *context = context_current();
    return 0;
}

int aclrtSynchronizeDevice(void) {
    ENTER_BOUND;
    return acl_code(device_synchronize(device));
}

int aclrtDeviceCanAccessPeer(int *possible, int device, int peer) {
    ENTER_INITIALIZED;
    CHECK(device_check(device));
    CHECK(device_check(peer));
    EXPECT(possible);
    *possible = peer_possible(device, peer);
    return 0;
}

int aclrtDeviceEnablePeerAccess(int peer, uint32_t flags) {
    ENTER_BOUND;
    EXPECT(flags == 0);
    enum { MOST_LINKS = 8 };
    CHECK(device_check(peer));
    if (!peer_possible(device, peer)) return acl_code(NO_PEER);
    unsigned peers = asked_peers[device] | 1u << peer;
    if (__builtin_popcount(peers) > MOST_LINKS && setting("chip", 0) != CHIP_950) return acl_code(RT_DRIVER);
    asked_peers[device] = peers;
    if (asked_peers[peer] >> device & 1) {
        peer_enable(device, peer, true);
        peer_enable(peer, device, true);
    }
    return 0;
}

int aclrtDeviceDisablePeerAccess(int peer) {
    ENTER_BOUND;
    CHECK(device_check(peer));
    asked_peers[device] &= ~(1u << peer);
    peer_enable(peer, device, false);
    return acl_code(peer_enable(device, peer, false));
}
