/* sleeps SCENARIO [COUNT]: sleeps in ranges and outside them, and prints what it measured as JSON.
 * A figure is a pair: the time just inside the range, and just around it. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long count;
static long long start;
static nvtxDomainHandle_t domain;

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long sleep_for(long microseconds)
{
    long long before = now();
    usleep((useconds_t)microseconds);
    return now() - before;
}

static void tell(const char *label, long long least, long long most)
{
    printf("{\"label\": \"%s\", \"pid\": %d, \"thread\": %d, \"least\": %lld, \"most\": %lld}\n",
           label, getpid(), gettid(), least, most);
    fflush(stdout);
}

static nvtxEventAttributes_t named(const char *text)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(domain, text)};
}

static void scoped(const char *label, long microseconds)
{
    nvtxEventAttributes_t event = named(label);
    long long before = now();
    nvtxDomainRangePushEx(domain, &event);
    long long inside = sleep_for(microseconds);
    nvtxDomainRangePop(domain);
    tell(label, inside, now() - before);
}

static void *end_span(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

static void unique(const char *label, long microseconds)
{
    pthread_t other;
    long long before = now();
    nvtxRangeId_t id = nvtxRangeStartA(label);
    long long inside = sleep_for(microseconds);
    pthread_create(&other, NULL, end_span, &id);
    pthread_join(other, NULL);
    tell(label, inside, now() - before);
}

/* Most calls are short, a few long and one very long; `step` has two paths. */
static void spread(void)
{
    for (long i = 0; i < 200; i++) {
        long microseconds = i == 77 ? 40000 : i % 40 == 0 ? 8000 : 100 + 5 * i;
        if (i == 100)
            nvtxRangePushA("later");
        scoped("step", microseconds);
        unique("span", microseconds / 2);
    }
    nvtxRangePop();
    nvtxMarkA("mark");
}

static void killed(void)
{
    spread();
    nvtxRangePushA("open");
    tell("open", sleep_for(150000), 0);
    tell("life", now() - start, 0);
    raise(SIGKILL);
}

/* `moved` outlasts two ranges around it. */
static void moving(void)
{
    nvtxEventAttributes_t event = named("moved");
    nvtxRangePushA("a");
    nvtxRangePushA("b");
    long long before = now(), inside = 0;
    nvtxDomainRangePushEx(domain, &event);
    for (int i = 0; i < 2; i++) {
        inside += sleep_for(20000);
        nvtxRangePop();
    }
    inside += sleep_for(20000);
    nvtxDomainRangePop(domain);
    tell("moved", inside, now() - before);
}

/* Each rank takes longer than the one before, and holds more. */
static void phases(void)
{
    const char *rank = getenv("SLURM_PROCID");
    long share = 1 + (rank ? strtol(rank, NULL, 10) : 0);
    sleep_for(60000);
    scoped("work", 30000 * share);
    nvtxEventAttributes_t block = named("host");
    block.category = 1;
    block.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    block.payload.ullValue = 1000 * (uint64_t)share;
    nvtxRangeId_t id = nvtxDomainRangeStartEx(domain, &block);
    sleep_for(40000);
    nvtxDomainRangeEnd(domain, id);
}

static void replaced(void)
{
    phases();
    tell("life", now() - start, 0);
    execl("/proc/self/exe", "sleeps", "phases", NULL);
}

/* The child lives and ends inside its parent's range. */
static void forking(void)
{
    sleep_for(100000);
    long long before = now();
    nvtxRangePushA("around");
    long long inside = now();
    if (fork() == 0) {
        sleep_for(50000);
        scoped("child", 30000);
        sleep_for(50000);
        exit(0);
    }
    wait(NULL);
    inside = now() - inside;
    nvtxRangePop();
    tell("around", inside, now() - before);
}

static pthread_barrier_t has_worked;

static void *worker(void *label)
{
    scoped(label, 30000);
    pthread_setname_np(pthread_self(), label);
    if (strcmp(label, "second") == 0)
        nvtxNameOsThreadA((uint32_t)gettid(), "from NVTX");
    if (strcmp(label, "third") == 0)
        nvtxNameOsThreadA((uint32_t)pthread_self(), "from NVTX");
    if (strcmp(label, "endless") == 0) {
        pthread_barrier_wait(&has_worked);
        pause();
    }
    return NULL;
}

static void run_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, function, argument);
    pthread_join(thread, NULL);
}

static void workers(void)
{
    pthread_t endless;
    run_thread(worker, "first");
    run_thread(worker, "second");
    run_thread(worker, "third");
    pthread_barrier_init(&has_worked, NULL, 2);
    pthread_create(&endless, NULL, worker, "endless");
    pthread_barrier_wait(&has_worked);
}

static void *brief(void *none)
{
    nvtxNameOsThreadA((uint32_t)gettid(), "brief");
    nvtxRangePushA("brief");
    nvtxRangePop();
    return none;
}

static void churn(void)
{
    for (long i = 0; i < count; i++)
        run_thread(brief, NULL);
    scoped("work", 30000);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"spread", spread},   {"killed", killed},     {"moving", moving},
                     {"phases", phases},   {"replaced", replaced}, {"forking", forking},
                     {"workers", workers}, {"churn", churn}};
    start = now();
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    domain = nvtxDomainCreateA("D");
    nvtxDomainNameCategoryA(domain, 1, "memory");
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    tell("life", now() - start, 0);
}
