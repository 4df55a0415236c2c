/* HIP's devices and peers. A thread that never chose a device is on device 0, and nothing is ever closed. */
#include <stdio.h>

#include "hip_double.h"

enum { VIRTUAL_MEMORY_ATTRIBUTE = 89 };

__attribute__((constructor)) static void loaded(void) {
    driver_loaded((Traits){
        .alignment = 256, .pageable_copies_block = true, .default_stream_joins = true, .callers_poll_events = true});
}

__attribute__((destructor)) static void unloaded(void) {
    driver_unloaded();
}

int hip_version(void) {
    return (int)setting("version", 60342134);
}

bool hip_is_5_2(void) {
    return hip_version() < 50300000;
}

static Status initialize(void) {
    if (!device_count()) return hip_is_5_2() ? hipErrorInvalidDevice : hipErrorNoDevice;
    driver_set_initialized(true);
    /* From release 7 on, a fault of any device is the answer to every call. */
    for (int device = 0; hip_version() >= 70000000 && device < device_count(); device++) TRY(device_usable(device));
    return OK;
}

static Status known(int device) {
    TRY(initialize());
    return device_check(device);
}

static int current_device(void) {
    return thread_device() == ANY_DEVICE ? 0 : thread_device();
}

Status hip_bound(int *device) {
    TRY(initialize());
    device_open_for_good(*device = current_device());
    return device_usable(*device);
}

hipError_t hipInit(unsigned flags) {
    ENTER;
    EXPECT(flags == 0);
    return hip_code(initialize());
}

hipError_t hipRuntimeGetVersion(int *version) {
    ENTER;
    EXPECT(version);
    *version = hip_version();
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
    ENTER;
    EXPECT(count);
    *count = device_count();
    return initialize() ? hipErrorNoDevice : hipSuccess;
}

hipError_t hipSetDevice(int device) {
    ENTER;
    CHECK(known(device));
    thread_set_device(device);
    return hipSuccess;
}

hipError_t hipGetDevice(int *device) {
    ENTER;
    CHECK(initialize());
    EXPECT(device);
    *device = current_device();
    return hipSuccess;
}

hipError_t hipDeviceGetName(char *name, int length, hipDevice_t device) {
    ENTER;
    CHECK(known(device));
    EXPECT(name && length > 0);
    snprintf(name, (size_t)length, "HIP test double %d", device);
    return hipSuccess;
}

/* From release 6 on the header renames this call, and the plain name keeps the older layout. */
#ifdef hipGetDeviceProperties
#undef hipGetDeviceProperties
#endif

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
    ENTER;
    CHECK(known(device));
    EXPECT(properties);
    *properties = (hipDeviceProp_t){.name = "HIP test double gfx000", .gcnArchName = "gfx942:sramecc+:xnack-"};
    return hipSuccess;
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    ENTER;
    CHECK(known(device));
    EXPECT(bytes);
    *bytes = device_capacity();
    return hipSuccess;
}

static int attribute_value(int attribute) {
    switch (attribute) {
    case hipDeviceAttributeMaxThreadsPerBlock: return 1024;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return 64 << 10;
    case hipDeviceAttributeWarpSize: return 64;
    case hipDeviceAttributeMultiprocessorCount: return 4;
    case hipDeviceAttributeComputeCapabilityMajor: return 9;
    case hipDeviceAttributeComputeCapabilityMinor: return 4;
    case hipDeviceAttributeCanMapHostMemory:
    case hipDeviceAttributeManagedMemory:
    case hipDeviceAttributeConcurrentManagedAccess: return (int)setting("mapped_memory", 1);
    case VIRTUAL_MEMORY_ATTRIBUTE: return hip_is_5_2() ? -1 : (int)setting("virtual_memory", 1);
    default: return -1;
    }
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    ENTER;
    CHECK(known(device));
    EXPECT(value && attribute_value(attribute) >= 0);
    *value = attribute_value(attribute);
    return hipSuccess;
}

hipError_t hipDeviceSynchronize(void) {
    ENTER_BOUND;
    return hip_code(device_synchronize(device));
}

hipError_t hipDeviceCanAccessPeer(int *possible, int device, int peer) {
    ENTER;
    CHECK(known(device));
    CHECK(known(peer));
    EXPECT(possible);
    *possible = peer_possible(device, peer);
    return hipSuccess;
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
    ENTER_BOUND;
    EXPECT(flags == 0);
    return hip_code(peer_enable(device, peer, true));
}
