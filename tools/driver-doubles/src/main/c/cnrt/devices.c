/* CNRT's versions, devices and error text. */
#include <stdio.h>

#include "bang_double.h"

typedef struct {
    char name[256];
    int total_megabytes;
    char unmodelled[196];
    uint64_t total_bytes;
    char rest[120];
} Properties;

_Static_assert(sizeof(Properties) == 584 && offsetof(Properties, total_bytes) == 456, "cnrtDeviceProp_t, version 3");

__attribute__((constructor)) static void loaded(void) {
    driver_loaded((Traits){.alignment = 64, .faults_stay_on_stream = true});
}

__attribute__((destructor)) static void unloaded(void) {
    driver_unloaded();
}

int cnrtGetLibVersion(int *major, int *minor, int *patch) {
    ENTER;
    return bang_version(setting("version", 61401), major, minor, patch);
}

int cnrtDriverGetVersion(int *major, int *minor, int *patch) {
    ENTER;
    return bang_version(51022, major, minor, patch);
}

int cnrtGetDeviceCount(unsigned *count) {
    ENTER;
    EXPECT(count);
    if (!device_count()) return BANG_NO_DEVICE;
    *count = (unsigned)device_count();
    return 0;
}

int cnrtSetDevice(int device) {
    ENTER;
    CHECK(device_check(device));
    thread_set_device(device);
    return setting("set_device_binds_context", 0) ? bang_code(context_set(device_open_for_good(device))) : 0;
}

int cnrtGetDevice(int *device) {
    ENTER;
    EXPECT(device);
    *device = thread_device() == ANY_DEVICE ? 0 : thread_device();
    return 0;
}

int cnrtSyncDevice(void) {
    ENTER_BOUND;
    return bang_code(device_synchronize(device));
}

int cnrtDeviceReset(void) {
    ENTER_BOUND;
    device_reset(device);
    return violation(0, "this drops what every other user in the process holds on device %d", device);
}

static int attribute_value(int attribute) {
    switch (attribute) {
    case 0x01: return 5;                                /* capability, major */
    case 0x02: return 0;                                /* and minor */
    case 0x103: return 1;                               /* queue priorities */
    case 0x109: return (int)setting("peers", 1);        /* waiting for another context's notifier */
    case 0x10a: return 0;                               /* IPC notifiers */
    case 0x205: return CLUSTERS;
    case 0x206: return CORES_PER_CLUSTER;
    case 0x405: return (int)(device_capacity() >> 20); /* total memory in MB */
    default: return -1;
    }
}

int cnrtDeviceGetAttribute(int *value, int attribute, int device) {
    ENTER;
    CHECK(device_check(device));
    EXPECT(value && attribute_value(attribute) >= 0);
    *value = attribute_value(attribute);
    return 0;
}

int cnrtGetDeviceProperties_V3(Properties *properties, int device) {
    ENTER;
    CHECK(device_check(device));
    EXPECT(properties);
    *properties = (Properties){.total_megabytes = (int)(device_capacity() >> 20), .total_bytes = device_capacity()};
    snprintf(properties->name, sizeof properties->name, "BANG test double %d", device);
    return 0;
}

int cnrtGetPeerAccessibility(unsigned *possible, int device, int peer) {
    ENTER;
    CHECK(device_check(device));
    CHECK(device_check(peer));
    EXPECT(possible);
    *possible = peer_possible(device, peer);
    return 0;
}

const char *cnrtGetErrorName(int code) {
    static _Thread_local char name[32];
    snprintf(name, sizeof name, "cnrtError%d", code);
    return code ? name : "cnrtSuccess";
}

const char *cnrtGetErrorStr(int code) {
    return bang_text(code);
}

/* The fake driver keeps no last error, so there is never one to clear. */
int cnrtGetLastError(void) {
    ENTER;
    return 0;
}
