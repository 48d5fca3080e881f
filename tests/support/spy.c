/* An NVTX tool that logs what it receives to $SPY_LOG, and shares no code with nvgen's recorder.
 * A line is: pid, thread, event, domain, label, how the label came, colour, category, payload.
 *
 * It is as unkind as a tool may be: it changes errno and every register that a call may change.
 * With $SPY_CALLS it also calls that function, which may be wrapped, on every event. */
#define NVTX_NO_IMPL
#include "spy_payload.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct domain {
    const char *name;
    struct {
        uint32_t number;
        const char *name;
    } categories[16];
    unsigned category_count;
};

static int log_file = -1;
static int (*call_back)(int);

#ifdef __x86_64__
/* Code for plain x86-64 keeps nothing in these. */
static void spoil_avx512_registers(void)
{
    __asm__ volatile(".irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
                     "vpternlogd $255, %zmm\\n, %zmm\\n, %zmm\\n\n.endr\n"
                     ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\nkxnorw %k\\n, %k\\n, %k\\n\n.endr");
}
#endif

static void spoil_registers(void)
{
#ifdef __x86_64__
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7\npcmpeqd %%xmm\\n, %%xmm\\n\nfld1\n.endr\n"
                     ".rept 8\nfstp %%st(0)\n.endr\n"
                     ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\nmov $-1, %%\\r\n.endr"
                     :
                     :
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1",
                       "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7");
    if (__builtin_cpu_supports("avx512f"))
        spoil_avx512_registers();
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper");
#elif defined(__aarch64__)
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7\nmovi v\\n\\().16b, 255\nmov x\\n, -1\n.endr\n"
                     "mov x8, -1\nmov x9, -1"
                     :
                     :
                     : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "x0", "x1", "x2", "x3", "x4",
                       "x5", "x6", "x7", "x8", "x9");
#endif
}

static void say(const char *event, nvtxDomainHandle_t handle, const char *rest)
{
    const struct domain *domain = (const struct domain *)handle;
    char line[2048];
    int length = snprintf(line, sizeof line, "%d\t%d\t%s\t%s\t%s\n", getpid(), gettid(), event,
                          domain ? domain->name : "", rest);
    if (write(log_file, line, (size_t)length) != length)
        abort();
    if (call_back)
        call_back(0);
    errno = EXDEV;
    spoil_registers();
}

static const char *label_of(const nvtxEventAttributes_t *given)
{
    return given->message.ascii; /* a registered string's handle is its text */
}

static void say_event(const char *event, nvtxDomainHandle_t handle,
                      const nvtxEventAttributes_t *given)
{
    const struct domain *domain = (const struct domain *)handle;
    const char *category = "";
    for (unsigned i = 0; domain && i < domain->category_count; i++)
        if (domain->categories[i].number == given->category)
            category = domain->categories[i].name;
    char rest[1536], payload[512];
    describe_payload(payload, sizeof payload, given);
    snprintf(rest, sizeof rest, "%s\t%s\t%08X\t%s\t%s", label_of(given),
             given->messageType == NVTX_MESSAGE_TYPE_REGISTERED ? "registered" : "text",
             given->color, category, payload);
    say(event, handle, rest);
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *given)
{
    say_event("push", domain, given);
    return -1; /* as under nsys */
}

static int pop(nvtxDomainHandle_t domain)
{
    say("pop", domain, "");
    return -1;
}

static nvtxRangeId_t start(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *given)
{
    char *label = strdup(label_of(given));
    say_event("start", domain, given);
    return (uintptr_t)label;
}

static void end(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    say("end", domain, (const char *)(uintptr_t)id);
    free((void *)(uintptr_t)id);
}

static void mark(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *given)
{
    say_event("mark", domain, given);
}

static nvtxDomainHandle_t create_domain(const char *name)
{
    struct domain *domain = calloc(1, sizeof *domain);
    if (!domain)
        abort();
    domain->name = strdup(name);
    say("domain", (nvtxDomainHandle_t)domain, "");
    return (nvtxDomainHandle_t)domain;
}

static nvtxStringHandle_t register_string(nvtxDomainHandle_t domain, const char *text)
{
    say("register", domain, text);
    return (nvtxStringHandle_t)strdup(text);
}

static void name_category(nvtxDomainHandle_t handle, uint32_t number, const char *name)
{
    struct domain *domain = (struct domain *)handle;
    domain->categories[domain->category_count].number = number;
    domain->categories[domain->category_count++].name = strdup(name);
}

static nvtxResourceHandle_t create_resource(nvtxDomainHandle_t domain,
                                            nvtxResourceAttributes_t *given)
{
    say("resource", domain, given->message.ascii);
    return (nvtxResourceHandle_t)strdup(given->message.ascii);
}

static void destroy_resource(nvtxResourceHandle_t resource)
{
    say("release", NULL, (const char *)resource);
    free(resource);
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get)
{
    const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
    const char *path = getenv("SPY_LOG"), *function = getenv("SPY_CALLS");
    NvtxFunctionTable table;
    unsigned size;
    if (!path || !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size))
        return 0;
    log_file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (function && !(call_back = (int (*)(int))dlsym(RTLD_DEFAULT, function)))
        abort();
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    *table[NVTX_CBID_CORE2_DomainRangeStartEx] = (NvtxFunctionPointer)start;
    *table[NVTX_CBID_CORE2_DomainRangeEnd] = (NvtxFunctionPointer)end;
    *table[NVTX_CBID_CORE2_DomainMarkEx] = (NvtxFunctionPointer)mark;
    *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *table[NVTX_CBID_CORE2_DomainRegisterStringA] = (NvtxFunctionPointer)register_string;
    *table[NVTX_CBID_CORE2_DomainNameCategoryA] = (NvtxFunctionPointer)name_category;
    *table[NVTX_CBID_CORE2_DomainResourceCreate] = (NvtxFunctionPointer)create_resource;
    *table[NVTX_CBID_CORE2_DomainResourceDestroy] = (NvtxFunctionPointer)destroy_resource;
    say("load", NULL, "");
    return 1;
}
