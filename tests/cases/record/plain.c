/* plain SCENARIO [COUNT]: a program that knows NVTX and nothing of nvgen. */
#include "watched.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static long count;
static nvtxDomainHandle_t domain;

static nvtxEventAttributes_t named(const char *text)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(domain, text)};
}

static void calls(void)
{
    nvtxEventAttributes_t call = named("call");
    for (long i = 0; i < count; i++) {
        nvtxDomainRangePushEx(domain, &call);
        nvtxDomainRangePop(domain);
    }
}

static nvtxRangeId_t allocate(const char *space, uint64_t bytes)
{
    nvtxEventAttributes_t span = named(space);
    span.category = 1;
    span.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    span.payload.ullValue = bytes;
    return nvtxDomainRangeStartEx(domain, &span);
}

static void memory(void)
{
    nvtxRangePushA("load");
    nvtxRangeId_t kept = allocate("host", 1000), early = allocate("host", 3000);
    nvtxDomainRangeEnd(domain, early);
    nvtxRangePop();
    nvtxRangePushA("solve");
    nvtxRangePushA("factor");
    nvtxDomainRangeEnd(domain, allocate("host", 4096));
    nvtxRangePop();
    nvtxDomainRangeEnd(domain, kept);
    nvtxDomainRangeEnd(domain, allocate("host", 5000));
    nvtxRangePop();
    nvtxEventAttributes_t other = named("device");
    other.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    other.payload.ullValue = 999;
    nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &other)); /* of no category */
    nvtxDomainRangeEnd(domain, allocate("device", 64));
}

static void *churn(void *name)
{
    nvtxNameOsThreadA((uint32_t)gettid(), name);
    nvtxRangePushA(name);
    for (long i = 0; i < count; i++)
        nvtxDomainRangeEnd(domain, allocate("host", (uint64_t)i % 1000 + 1));
    nvtxRangePop();
    return NULL;
}

static void threads(void)
{
    pthread_t one, two;
    pthread_create(&one, NULL, churn, "one");
    pthread_create(&two, NULL, churn, "two");
    pthread_join(one, NULL);
    pthread_join(two, NULL);
    pthread_create(&one, NULL, churn, "three");
    pthread_join(one, NULL);
}

static void forms(void)
{
    nvtxEventAttributes_t event = named("registered");
    event.category = 7;
    event.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE;
    event.payload.dValue = 0.25;
    nvtxDomainRangePushEx(domain, &event);
    nvtxDomainNameCategoryW(domain, 7, L"late");
    nvtxRangePushW(L"wid\u00e9");
    nvtxDomainRangePop(domain); /* crosses the other domain's */
    nvtxMarkA("=1+1, \"quoted\"\n\xE9");
    nvtxRangePop();
    nvtxRangeEnd(nvtxRangeStartA("span"));
}

static void crossing(void)
{
    nvtxEventAttributes_t other = named("b");
    nvtxRangePushA("a");
    for (long i = 0; i < count; i++) {
        if (nvtxDomainRangePushEx(domain, &other) != 0)
            abort();
        nvtxRangePop();
        usleep(100);
        nvtxRangePushA("a");
        nvtxDomainRangePop(domain);
    }
    nvtxRangePop();
}

static void misuse(void)
{
    nvtxEventAttributes_t event = named("x");
    event.message.registered = (nvtxStringHandle_t)&count;
    nvtxDomainRangePushEx((nvtxDomainHandle_t)8, &event);
    nvtxDomainRangePop((nvtxDomainHandle_t)8);
    nvtxDomainRangePop((nvtxDomainHandle_t)16);
    nvtxRangePushEx(NULL);
    nvtxRangePop();
    nvtxMarkA(NULL);
    nvtxRangeEnd(~0ULL);
}

static void names(void)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %ld", i);
        nvtxRangePushA(name);
        nvtxRangePop();
    }
    nvtxMarkA("finish");
}

static void timed(const char *name, unsigned microseconds)
{
    nvtxRangePushA(name);
    usleep(microseconds);
    nvtxRangePop();
}

static long microseconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

/* The leaf under `a` takes longer than all the rest, however long a busy machine makes that. */
static void callers(void)
{
    long start = microseconds_now();
    nvtxRangePushA("b");
    timed("leaf", 1000);
    timed("leaf", 1000);
    nvtxRangePop();
    nvtxRangePushA("a");
    nvtxRangePushA("leaf");
    usleep((useconds_t)(40000 + 2 * (microseconds_now() - start)));
    nvtxRangePop();
    nvtxRangePop();
}

static void end_abruptly(const char *how)
{
    nvtxRangePushA("open");
    calls();
    usleep(200000);
    await_looks(2); /* the first may have begun during the sleep */
    if (strcmp(how, "exec") == 0)
        execl("/proc/self/exe", "plain", "calls", "5", NULL);
    if (strcmp(how, "_exit") == 0)
        _exit(3);
    if (strcmp(how, "wait") == 0 && puts("ready") && fflush(stdout) == 0)
        pause();
    raise(strcmp(how, "kill") == 0 ? SIGKILL : SIGSEGV);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"calls", calls},     {"crossing", crossing}, {"memory", memory},
                     {"threads", threads}, {"forms", forms},       {"misuse", misuse},
                     {"names", names},     {"callers", callers}};
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    domain = nvtxDomainCreateA("D");
    nvtxDomainNameCategoryA(domain, 1, "memory");
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            return scenarios[i].run(), 0;
    end_abruptly(argv[1]);
}
