/* Runs the scenario that its argument names, and fails if the program saw anything amiss. */
#include "hz.h"

#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <execinfo.h>
#include <nvgen.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

static void fail(const char *condition)
{
    fprintf(stderr, "failed: %s\n", condition);
    _exit(99);
}

static int leaf(void *)
{
    return hz_leaf(1);
}

/* Runs an action under a typed range, a thunk's and a unique one. */
static int under_all(hz_action *action)
{
    return hz_call(
        [](void *inner) {
            return hz_variadic([](void *last) { return hz_unique((hz_action *)last, nullptr); },
                               inner);
        },
        (void *)action);
}

static void keep_errno()
{
    for (int i = 0; i < 2; i++) {
        errno = EDOM;
        CHECK(hz_swap_errno(ERANGE) == EDOM && errno == ERANGE);
        CHECK(under_all([](void *) { return hz_swap_errno(EPIPE); }) == ERANGE && errno == EPIPE);
    }
}

static void exceptions()
{
    hz_action *thrower = [](void *) -> int { throw 5; };
    volatile long seed = 3;
    for (int i = 0; i < 2; i++) {
        long a = seed * 2, b = seed * 5, c = seed * 7, caught = 0; /* in callee-saved registers */
        try {
            under_all(thrower);
        } catch (int value) {
            caught += value;
        }
        try {
            hz_variadic(thrower, nullptr);
        } catch (int value) {
            caught += value;
        }
        CHECK(caught == 10 && a == 6 && b == 15 && c == 21);
    }
    _exit(0); /* so that no exit handler can close what the exception left */
}

static void exit_thread()
{
    static bool unwound;
    std::thread([] {
        struct on_unwind {
            ~on_unwind() { unwound = hz_leaf(0); }
        } guard;
        under_all([](void *) -> int { pthread_exit(nullptr); });
    }).join();
    CHECK(unwound);
}

static void jump()
{
    static jmp_buf landing;
    for (volatile int i = 0; i < 1000; i++) {
        if (!setjmp(landing))
            under_all([](void *) -> int { longjmp(landing, 1); });
        if (!setjmp(landing))
            hz_variadic([](void *) -> int { longjmp(landing, 1); }, nullptr);
    }
    CHECK(hz_call(leaf, nullptr) == 2);
}

static void coroutines()
{
    static ucontext_t home, contexts[2];
    static char stacks[2][256 * 1024];
    static int current, finished;
    for (int i = 0; i < 2; i++) {
        getcontext(&contexts[i]);
        contexts[i].uc_stack = {stacks[i], 0, sizeof stacks[i]};
        contexts[i].uc_link = &home;
        makecontext(
            &contexts[i],
            [] {
                finished +=
                    under_all([](void *) { return swapcontext(&contexts[current], &home) + 1; });
            },
            0);
    }
    for (int step = 0; step < 4; step++) {
        current = step % 2;
        swapcontext(&home, &contexts[current]);
        hz_leaf(0);
    }
    CHECK(finished == 2);
}

static void threads()
{
    std::vector<std::thread> all(8);
    for (std::thread &thread : all)
        thread = std::thread([] {
            for (int i = 0; i < 100; i++)
                CHECK(under_all(leaf) == 2);
        });
    for (std::thread &thread : all)
        thread.join();
}

static void levels()
{
    hz_call([](void *) { return nvgen_set_level(NVGEN_LEVEL_NONE), hz_leaf(0); }, nullptr);
    hz_call([](void *) { return NVGEN_SET_LEVEL(NVGEN_LEVEL_API), hz_leaf(0); }, nullptr);
    under_all([](void *) { return nvgen_set_level(NVGEN_LEVEL_USER), hz_leaf(0); });
}

/* Runs `work` while another thread keeps changing the level and calling. */
static void under_load(void (*work)())
{
    std::atomic<bool> done{false};
    std::thread other([&] {
        for (int i = 0; !done; i++) {
            nvgen_set_level(i % 2 ? NVGEN_LEVEL_NONE : NVGEN_LEVEL_API);
            under_all(leaf);
        }
    });
    work();
    done = true;
    other.join();
}

static void forks()
{
    for (int i = 0; i < 30; i++) {
        pid_t child = fork();
        if (!child) {
            alarm(20);
            nvgen_set_level(NVGEN_LEVEL_ALL);
            _exit(under_all(leaf) - 2);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
}

static void fork_inside()
{
    hz_leaf(0);
    pid_t child = hz_call([](void *) { return hz_leaf(fork()) - 1; }, nullptr);
    hz_leaf(0);
    if (child)
        CHECK(waitpid(child, nullptr, 0) == child);
}

static void signals()
{
    static volatile sig_atomic_t handled;
    hz_variadic(leaf, nullptr);
    signal(SIGALRM, [](int) { handled = handled + hz_variadic(leaf, nullptr); });
    itimerval often = {{0, 300}, {0, 300}}, never = {};
    setitimer(ITIMER_REAL, &often, nullptr);
    while (handled < 400)
        CHECK(hz_call(leaf, nullptr) + hz_variadic(leaf, nullptr) == 4);
    setitimer(ITIMER_REAL, &never, nullptr);
}

static int descend(void *left)
{
    return left ? (((size_t)left % 2 ? hz_call(descend, (char *)left - 1)
                                     : hz_variadic(descend, (char *)left - 1)) +
                   1)
                : 0;
}

static void backtraces()
{
    static auto depth = [](void *) {
        void *frames[64];
        return backtrace(frames, 64);
    };
    int plain = depth(nullptr);
    CHECK(under_all(depth) > plain);
}

struct early_and_late {
    bool wanted = getenv("HZ_EARLY_AND_LATE") && hz_leaf(0);
    ~early_and_late() { wanted &&hz_call(leaf, nullptr); }
} global;

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)();
    } scenarios[] = {
        {"nothing", [] {}},
        {"nest", [] { under_all(leaf); }},
        {"errno", keep_errno},
        {"exceptions", exceptions},
        {"pthread_exit", exit_thread},
        {"longjmp", jump},
        {"coroutines", coroutines},
        {"threads", threads},
        {"levels", levels},
        {"level_race", [] { under_load(threads); }},
        {"forks", [] { under_load(forks); }},
        {"fork_inside", fork_inside},
        {"signals", signals},
        {"recursion", [] { CHECK(descend((void *)3000) == 3000); }},
        {"backtrace", backtraces},
        {"exit", [] { under_all([](void *) -> int { hz_quit(3); }); }},
        {"kill",
         [] { hz_leaf(0), hz_call([](void *) { return hz_leaf(0) + raise(SIGKILL); }, nullptr); }},
    };
    for (const auto &scenario : scenarios)
        if (argc == 2 && strcmp(argv[1], scenario.name) == 0) {
            scenario.run();
            return 0;
        }
    return 2;
}
