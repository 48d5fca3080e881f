/* stress SCENARIO ROUNDS: the runtime under load. Prints the memory that the last nine tenths of
 * the rounds have added, in KB. */
#include "hz.h"

#include <dlfcn.h>
#include <errno.h>
#include <nvgen.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), abort()))

static int stop, malloc_fails;
static sigjmp_buf back;

void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
    return __atomic_load_n(&malloc_fails, __ATOMIC_RELAXED) ? NULL : __libc_malloc(size);
}

static int leaf(void *none)
{
    NVGEN_SCOPE("App", NVGEN_LEVEL_API, "leaf");
    return hz_leaf(none != NULL);
}

static int middle(void *action)
{
    return hz_variadic((hz_action *)action, NULL, 1.0);
}

static void *work(void *none)
{
    errno = EDOM;
    CHECK(hz_call(middle, (void *)leaf) == hz_unique(leaf, NULL));
    nvgen_range_end(nvgen_range_start("App", NVGEN_LEVEL_API, "span"));
    CHECK(errno == EDOM);
    return none;
}

static void *work_a_while(void *none)
{
    for (int i = 0; i < 20; i++) {
        nvgen_set_level(i % 5);
        work(none);
    }
    return none;
}

static void *work_until_stopped(void *none)
{
    while (!__atomic_load_n(&stop, __ATOMIC_RELAXED))
        work_a_while(none);
    return none;
}

static void in_threads(int count, void *(*function)(void *), void (*meanwhile)(void))
{
    pthread_t threads[64];
    __atomic_store_n(&stop, 0, __ATOMIC_RELAXED);
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, function, NULL) == 0);
    if (meanwhile)
        meanwhile();
    __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void fork_once(void)
{
    int status;
    if (fork() == 0)
        _exit(work_a_while(NULL) != NULL);
    CHECK(wait(&status) > 0 && status == 0);
}

static void load_once(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    CHECK(plugin);
    CHECK(((int (*)(int))dlsym(plugin, "entry"))(1) == hz_leaf(1));
    CHECK(dlclose(plugin) == 0 && !dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD));
}

static void on_signal(int number __attribute__((unused)))
{
    int saved = errno;
    work(NULL);
    errno = saved;
}

static int leap(void *none)
{
    NVGEN_SCOPE("App", NVGEN_LEVEL_API, "leap");
    siglongjmp(back, none == NULL);
}

static void levels(void)
{
    in_threads(64, work_a_while, NULL);
}

static void short_thread(void)
{
    in_threads(1, work, NULL);
}

static void forks(void)
{
    in_threads(3, work_until_stopped, fork_once);
}

static void loads(void)
{
    in_threads(2, work_until_stopped, load_once);
}

static void signals(void)
{
    signal(SIGALRM, on_signal);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    work_a_while(NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static void jumps(void)
{
    if (!sigsetjmp(back, 0))
        hz_call(middle, (void *)leap);
    work(NULL);
}

static void without_malloc(void)
{
    nvgen_set_level(NVGEN_LEVEL_API);
    __atomic_store_n(&malloc_fails, 1, __ATOMIC_RELAXED);
    work_a_while(NULL);
    __atomic_store_n(&malloc_fails, 0, __ATOMIC_RELAXED);
    work(NULL);
}

static void without_malloc_later(void)
{
    work(NULL);
    without_malloc();
}

/* With no address space left, the runtime's own memory runs out too. */
static int starve(void *left)
{
    return left ? hz_call(starve, (char *)left - 1) : leaf(NULL);
}

static void without_memory(void)
{
    struct rlimit limit;
    work(NULL);
    getrlimit(RLIMIT_DATA, &limit);
    setrlimit(RLIMIT_DATA, &(struct rlimit){1, limit.rlim_max});
    CHECK(starve((void *)3000) == hz_leaf(0));
    setrlimit(RLIMIT_DATA, &limit);
}

static long data_kb(void)
{
    char line[256];
    long size = 0;
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "RssAnon:", strlen("RssAnon:")) == 0)
            size = strtol(line + strlen("RssAnon:"), NULL, 10);
    CHECK(status && fclose(status) == 0 && size);
    return size;
}

int main(int argc, char **argv)
{
#define SCENARIO(function)                                                                         \
    {                                                                                              \
#function, function                                                                        \
    }
    static const struct {
        const char *name;
        void (*round)(void);
    } scenarios[] = {SCENARIO(levels),         SCENARIO(short_thread),
                     SCENARIO(forks),          SCENARIO(loads),
                     SCENARIO(signals),        SCENARIO(jumps),
                     SCENARIO(without_malloc), SCENARIO(without_malloc_later),
                     SCENARIO(without_memory)};
    CHECK(argc == 3);
    long rounds = strtol(argv[2], NULL, 10), early = 0;
    size_t chosen = 0;
    while (strcmp(scenarios[chosen].name, argv[1]) != 0)
        CHECK(++chosen < sizeof scenarios / sizeof *scenarios);
    for (long round = 0; round < rounds; round++) {
        scenarios[chosen].round();
        nvgen_set_level(NVGEN_LEVEL_API);
        /* Each of the tables of open ranges takes a page when it is first used. */
        for (int i = 0; !round && i < 10000; i++)
            nvgen_range_end(nvgen_range_start("App", NVGEN_LEVEL_USER, "span"));
        early = round == rounds / 10 ? data_kb() : early;
    }
    printf("%ld\n", data_kb() - early);
}
