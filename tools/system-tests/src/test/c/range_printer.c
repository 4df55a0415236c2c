/* Prints named ranges. NVIDIA's NVTX loads it as a tool, as it loads Nsight's. It also stands in for ROCTx. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <inttypes.h>
#include <stdio.h>

/* Beyond 32 bits, to catch a declaration that is too narrow. */
static uint64_t next = UINT64_C(0x100000001);

uint64_t roctxRangeStartA(const char *name) {
    printf("start %" PRIx64 " %s\n", next, name);
    fflush(stdout);
    return next++;
}

void roctxRangeStop(uint64_t range) {
    printf("end %" PRIx64 "\n", range);
    fflush(stdout);
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exports) {
    const NvtxExportTableCallbacks *callbacks = exports(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size)) {
        return 0;
    }
    *table[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer)roctxRangeStartA;
    *table[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer)roctxRangeStop;
    return 1;
}
