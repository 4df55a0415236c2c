/* What the system and its agents say about themselves. */
#include <stdio.h>

#include "stand_in.h"

enum { EXTENSION_BYTES = 128, MAX_THREADS = 1024 };

typedef struct {
    uint16_t axis[3];
} BlockSizes;

typedef struct {
    uint32_t level[4];
} CacheSizes;

static const char ISA[] = "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-";

static hsa_status_t unknown(const char *subject, int attribute) {
    fprintf(stderr, "The HSA stand-in does not know the %s attribute %#x.\n", subject, attribute);
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **text) {
    *text = "an error from the HSA stand-in";
    return OK;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
    switch ((int)attribute) {
    case HSA_SYSTEM_INFO_TIMESTAMP: return ANSWER(uint64_t, now_nanos());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return ANSWER(uint64_t, NANOS_PER_SECOND);
    case HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED: return ANSWER(bool, true);
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_XNACK_ENABLED: return ANSWER(bool, false);
    default: return unknown("system", attribute);
    }
}

hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t major, uint16_t minor, bool *value) {
    return ANSWER(bool, false);
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent, uint16_t major, uint16_t minor,
                                           bool *value) {
    return ANSWER(bool, false);
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *data) {
    hsa_status_t status = OK;
    for (uint64_t agent = CPU; agent <= LAST_GPU && status == OK; agent++) status = visit((hsa_agent_t){agent}, data);
    return status;
}

static hsa_status_t answer_text(void *value, const char *text) {
    strcpy(value, text);
    return OK;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
    switch ((int)attribute) {
    /* Identity */
    case HSA_AGENT_INFO_DEVICE: return ANSWER(int, agent.handle == CPU ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU);
    case HSA_AGENT_INFO_NAME: return answer_text(value, "gfx942");
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME: return answer_text(value, "CPU stand-in for gfx942");
    case HSA_AMD_AGENT_INFO_UUID:
        return answer_text(value, agent.handle == FIRST_GPU ? "GPU-0000000000000001" : "GPU-0000000000000002");
    case HSA_AMD_AGENT_INFO_BDFID: return ANSWER(uint32_t, (uint32_t)agent.handle << 8);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: return ANSWER(uint32_t, (uint32_t)agent.handle);
    case HSA_AMD_AGENT_INFO_CHIP_ID:
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION: return ANSWER(uint32_t, 0);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR: return ANSWER(uint16_t, 1);

    /* Features */
    case HSA_AGENT_INFO_PROFILE: return ANSWER(int, HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_EXTENSIONS: return memset(value, 0, EXTENSION_BYTES), OK;
    case HSA_AMD_AGENT_INFO_HDP_FLUSH: return ANSWER(hsa_amd_hdp_flush_t, 0);
    case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES: return ANSWER(uint64_t, 0);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS: return ANSWER(bool, false);

    /* Sizes, roughly those of an MI300X */
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: return ANSWER(uint32_t, MAX_THREADS);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM: return ANSWER(BlockSizes, {MAX_THREADS, MAX_THREADS, MAX_THREADS});
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE: return ANSWER(uint32_t, 64);
    case HSA_AGENT_INFO_CACHE_SIZE: return ANSWER(CacheSizes, {32 << 10, 4 << 20});
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return ANSWER(uint32_t, 1 << 17);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT: return ANSWER(uint32_t, 304);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: return ANSWER(uint32_t, 32);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU: return ANSWER(uint32_t, 4);
    case HSA_AMD_AGENT_INFO_NUM_SDMA_ENG: return ANSWER(uint32_t, 2);
    case HSA_AMD_AGENT_INFO_NUM_XCC: return ANSWER(uint32_t, 8);
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH: return ANSWER(uint32_t, 8192);
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL: return ANSWER(uint64_t, free_bytes(agent.handle));

    /* Clocks, the first two in MHz */
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY: return ANSWER(uint32_t, 1000);
    case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY: return ANSWER(uint64_t, NANOS_PER_SECOND);
    default: return unknown("agent", attribute);
    }
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*visit)(hsa_isa_t, void *), void *data) {
    return visit((hsa_isa_t){1}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
    switch (attribute) {
    case HSA_ISA_INFO_NAME_LENGTH: return ANSWER(uint32_t, sizeof ISA);
    case HSA_ISA_INFO_NAME: return answer_text(value, ISA);
    default: return unknown("ISA", attribute);
    }
}
