/* Six steps after a long start, with each kind of NVTX event in them and around them. The argument
 * adds a mishap. Only the start, the first step and the end take long. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEMORY = 1, LONG_US = 50000, SHORT_US = 2000 };

static const char *mishap;
static pthread_barrier_t turn;
static nvtxDomainHandle_t other;

static nvtxEventAttributes_t named(const char *label)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = label};
}

/* With attributes, so that it takes the recorder's fast path. */
static void push(nvtxDomainHandle_t domain, const char *label)
{
    nvtxEventAttributes_t attributes = named(label);
    nvtxDomainRangePushEx(domain, &attributes);
}

static void spend(const char *label, unsigned us)
{
    push(NULL, label);
    usleep(us);
    nvtxRangePop();
}

static nvtxRangeId_t allocate(uint64_t bytes)
{
    nvtxEventAttributes_t attributes = named("heap");
    attributes.category = MEMORY;
    attributes.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    attributes.payload.ullValue = bytes;
    return nvtxRangeStartEx(&attributes);
}

/* Does a task in each step, and ends that step's request. */
static void *work(void *request)
{
    push(NULL, "worker");
    for (int i = 1; i <= 6; i++) {
        pthread_barrier_wait(&turn);
        spend("task", SHORT_US);
        nvtxRangeEnd(*(nvtxRangeId_t *)request);
        pthread_barrier_wait(&turn);
    }
    nvtxRangePop();
    return NULL;
}

static void run_child(int steps)
{
    if (fork() == 0) {
        for (int i = 0; i < steps; i++)
            spend("App::step", SHORT_US);
        spend("child", SHORT_US);
        _exit(0);
    }
    wait(NULL);
}

static void step(int i, nvtxRangeId_t *request)
{
    char label[32];
    snprintf(label, sizeof label, strcmp(mishap, "shown") == 0 ? "App::step(i=%d)" : "App::step",
             i);
    push(NULL, label);
    nvtxMarkA("tick");
    *request = nvtxRangeStartA("request");
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    nvtxRangeId_t scratch = allocate(i == 1 || i == 6 ? 9000 : 10 * (uint64_t)i);
    for (int part = 0; part < i; part++)
        spend("solve", i == 1 ? LONG_US : SHORT_US);
    nvtxRangeEnd(scratch);
    if (i == 4 && strcmp(mishap, "kill") == 0)
        raise(SIGKILL);
    if (i == 4 && strcmp(mishap, "fork") == 0) {
        run_child(1);
        run_child(5);
    }
    nvtxRangePop();
}

int main(int count, char **words)
{
    mishap = count > 1 ? words[1] : "";
    other = nvtxDomainCreateA("other");
    nvtxNameCategoryA(MEMORY, "memory");
    nvtxRangeId_t request, session = nvtxRangeStartA("session");
    push(NULL, "main");
    spend("load", LONG_US);
    push(NULL, "setup");
    nvtxRangeId_t mesh = allocate(1000);
    push(other, "moved"); /* it outlasts the range around it */
    nvtxRangePop();

    pthread_t worker;
    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&worker, NULL, work, &request);
    for (int i = 1; i <= 6; i++)
        step(i, &request);
    pthread_join(worker, NULL);
    nvtxDomainRangePop(other);
    spend("save", LONG_US);
    nvtxRangeEnd(mesh);
    nvtxRangePop();
    nvtxRangeEnd(session);
}
