/* Stands in for a profiler, where NVTX_INJECTION64_PATH names it. It prints each range's beginning
 * and end, for tests/python/device/test_profiler.py. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static nvtxDomainHandle_t create_domain(const char *name) {
    return (nvtxDomainHandle_t)strdup(name);
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    dprintf(STDOUT_FILENO, "%ld\t%s\tbegin\t%s\n", syscall(SYS_gettid), (const char *)domain,
            event->message.ascii);
    return NVTX_NO_PUSH_POP_TRACKING;
}

static int pop(nvtxDomainHandle_t domain) {
    dprintf(STDOUT_FILENO, "%ld\t%s\tend\t\n", syscall(SYS_gettid), (const char *)domain);
    return NVTX_NO_PUSH_POP_TRACKING;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
