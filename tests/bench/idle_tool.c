/* An NVTX tool that takes ranges and does nothing, so that only their sender's cost is counted. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

static int ignore(void)
{
    return 0;
}

static void *make_handle(void)
{
    static int handle;
    return &handle;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get)
{
    const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
    *table[NVTX_CBID_CORE_RangePushA] = *table[NVTX_CBID_CORE_RangePop] =
        (NvtxFunctionPointer)ignore;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = *table[NVTX_CBID_CORE2_DomainRangePop] =
        (NvtxFunctionPointer)ignore;
    *table[NVTX_CBID_CORE2_DomainCreateA] = *table[NVTX_CBID_CORE2_DomainRegisterStringA] =
        (NvtxFunctionPointer)make_handle;
    *table[NVTX_CBID_CORE2_DomainRangeStartEx] = *table[NVTX_CBID_CORE2_DomainRangeEnd] =
        (NvtxFunctionPointer)ignore;
    return 1;
}
