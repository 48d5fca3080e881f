/* Ranges by hand. Compiled as C, as C++ and by nvcc; runs the scenario that its argument names. */
#include <errno.h>
#include <nvgen.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

static int evaluated;

static const char *count(const char *text)
{
    evaluated++;
    return text;
}

static double mix(long a, long b, long c, double x, long double y)
{
    NVGEN_SCOPE("App", NVGEN_LEVEL_API, NULL);
    if (a < 0)
        return 0;
    return (double)(a + 10 * b + 100 * c) + x + (double)y;
}

static void forms(void)
{
    char name[] = "a";
    for (int i = 0; i < 2; i++, name[0]++) {
        NVGEN_SCOPE(i ? "Two" : "One", NVGEN_LEVEL_USER, count(name));
        NVGEN_SCOPEF("App", NVGEN_LEVEL_API + i, "step %d %s%.0d%.0d%.0d%.0d%.0d", i, count("%n"),
                     0, 0, 0, 0, 0);
        NVGEN_MARK("App", NVGEN_LEVEL_API, count("tick"));
    }
    errno = EDOM;
    double mixed = mix(1, 2, 3, 0.5, 0.25) + mix(-1, 0, 0, 0, 0);
    printf("%g %d\n", mixed, errno == EDOM);
}

static void *end_seven(void *unused)
{
    NVGEN_END(7);
    return unused;
}

static void ids(void)
{
    pthread_t thread;
    NVGEN_START("App", NVGEN_LEVEL_API, count("first"), 7);
    NVGEN_START("Other", NVGEN_LEVEL_API, "again", 7);
    NVGEN_START("App", NVGEN_LEVEL_API, "zero", 0);
    uint64_t range = nvgen_range_start("App", NVGEN_LEVEL_API, "plain");
    NVGEN_SET_LEVEL(NVGEN_LEVEL_NONE);
    NVGEN_END(0);
    NVGEN_END(8);
    pthread_create(&thread, NULL, end_seven, NULL);
    pthread_join(thread, NULL);
    nvgen_range_end(range);
    nvgen_range_end(range);
    nvgen_range_end(nvgen_range_start("App", NVGEN_LEVEL_API, "off"));
}

static void levels(void)
{
    NVGEN_SCOPE("App", NVGEN_LEVEL_API, "outer");
    NVGEN_MARK("App", NVGEN_LEVEL_ALL, "before");
    NVGEN_SET_LEVEL(NVGEN_LEVEL_ALL);
    NVGEN_MARK("App", NVGEN_LEVEL_ALL, "after");
    NVGEN_SET_LEVEL(NVGEN_LEVEL_NONE);
}

static void *churn(void *base)
{
    for (uintptr_t i = 0; i < 2000; i++) {
        NVGEN_SCOPE("App", NVGEN_LEVEL_API, i % 2 ? "odd" : "even");
        NVGEN_START("App", NVGEN_LEVEL_API, "job", (uintptr_t)base + i);
    }
    for (uintptr_t i = 0; i < 2000; i++)
        NVGEN_END((uintptr_t)base + i);
    return NULL;
}

/* The threads' keys overlap by half. */
static void threads(void)
{
    pthread_t all[4];
    for (uintptr_t i = 0; i < 4; i++)
        pthread_create(&all[i], NULL, churn, (void *)(1000 * i));
    for (int i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
}

static void never_ended(void)
{
    for (int i = 0; i < 3000000; i++)
        NVGEN_START("App", NVGEN_LEVEL_API, "job", i);
}

static jmp_buf landing;

__attribute__((noinline)) static void jump_out(void)
{
    NVGEN_SCOPE("App", NVGEN_LEVEL_API, NULL);
    longjmp(landing, 1);
}

static void jumps(void)
{
    for (volatile int i = 0; i < 100; i = i + 1)
        if (!setjmp(landing))
            jump_out();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"forms", forms},     {"ids", ids},     {"levels", levels},
                     {"threads", threads}, {"jumps", jumps}, {"never_ended", never_ended}};
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (argc == 2 && strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    printf("evaluated %d\n", evaluated);
    return 0;
}
