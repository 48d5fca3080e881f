/* clocked SCENE: scopes by hand, timed by a clock that only the scene moves. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <nvgen.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define SCOPE(name) NVGEN_SCOPE("C", NVGEN_LEVEL_USER, name)
#define APART __attribute__((noinline))

enum { SECOND = 1000000000, MILLISECOND = 1000000, READ_NS = 25, SYSTEM_CALL_NS = 1000 };

static volatile long time_ns = SECOND;
static jmp_buf back;
static int counts_instructions;

int clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    long ns = time_ns += READ_NS;
    *now = (struct timespec){ns / SECOND, ns % SECOND};
    return 0;
}

#ifdef __x86_64__
static void on_instruction(int number, siginfo_t *details, void *context)
{
    enum { TRAP_FLAG = 0x100 };
    (void)number, (void)details;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    time_ns++;
}

/* Each instruction takes 1 ns from here on. */
static void count_instructions(void)
{
    struct sigaction action = {.sa_sigaction = on_instruction, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    raise(SIGTRAP);
}
#else
static void count_instructions(void) {}
#endif

/* Without the kernel's word for it, the recorder does not use the processor's counter. */
int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    if (!strstr(path, "clocksource"))
        return openat(AT_FDCWD, path, flags, mode);
    if (counts_instructions)
        count_instructions();
    return -1;
}

int sigaltstack(const stack_t *stack, stack_t *old)
{
    time_ns += SYSTEM_CALL_NS;
    return (int)syscall(SYS_sigaltstack, stack, old);
}

/* Each scene of a jump or an exit has 1 ms in its scope, and then 100 ms pass before the end. */
static APART void leave_by_jump(void)
{
    SCOPE("call");
    time_ns += MILLISECOND;
    NVGEN_MARK("C", NVGEN_LEVEL_USER, "last");
    longjmp(back, 1);
}

static APART void finish(void)
{
    time_ns += 100 * MILLISECOND;
    exit(0);
}

static APART void exit_inside(void)
{
    SCOPE("call");
    time_ns += MILLISECOND;
    finish();
}

static void *jump_and_return(void *none)
{
    if (!setjmp(back))
        leave_by_jump();
    time_ns += 100 * MILLISECOND;
    return none;
}

static void *exit_thread_inside(void *none)
{
    SCOPE("call");
    time_ns += 101 * MILLISECOND;
    pthread_exit(none);
}

static void in_thread(void *(*function)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, NULL) || pthread_join(thread, NULL))
        abort();
}

static ucontext_t scheduler, fiber;

static APART void yield_inside(void)
{
    SCOPE("yield");
    swapcontext(&fiber, &scheduler);
}

static void run_fiber(void)
{
    for (;;)
        yield_inside();
}

static APART void leaf(void)
{
    SCOPE("leaf");
    time_ns += 100;
}

/* Takes 1 ms of its own. */
static APART void switch_fibers(void)
{
    static char stack[1 << 16];
    SCOPE("call");
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, run_fiber, 0);
    for (int i = 0; i < 1000; i++) {
        swapcontext(&scheduler, &fiber);
        leaf();
        time_ns += 1000;
    }
}

static APART void call_leaves(int calls)
{
    while (calls--)
        leaf();
}

/* Step N has 1,000 + N leaves and 1 ms of its own, and 500 leaves follow it. */
static APART void take_steps(void)
{
    for (int i = 1; i <= 20; i++) {
        {
            SCOPE("step");
            call_leaves(1000 + i);
            time_ns += MILLISECOND;
        }
        call_leaves(500);
    }
}

static pthread_barrier_t barrier;

static void *work(void *none)
{
    for (int i = 0; i < 3; i++) {
        pthread_barrier_wait(&barrier);
        call_leaves(100000);
        pthread_barrier_wait(&barrier);
    }
    return none;
}

/* Another thread calls 100,000 leaves during each of three steps. */
static void step_with_worker(void)
{
    pthread_t worker;
    if (pthread_barrier_init(&barrier, NULL, 2) || pthread_create(&worker, NULL, work, NULL))
        abort();
    for (int i = 0; i < 3; i++) {
        SCOPE("step");
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
    }
    pthread_join(worker, NULL);
}

static APART void call_often(void)
{
    SCOPE("call");
    call_leaves(100);
}

int main(int count, char **arguments)
{
    const char *scene = arguments[count - 1];
    if (strcmp(scene, "jump_return") == 0 || strcmp(scene, "jump_exit") == 0) {
        if (!setjmp(back))
            leave_by_jump();
        if (strcmp(scene, "jump_exit") == 0)
            finish();
        time_ns += 100 * MILLISECOND;
    } else if (strcmp(scene, "jump_thread") == 0) {
        in_thread(jump_and_return);
    } else if (strcmp(scene, "exit") == 0) {
        exit_inside();
    } else if (strcmp(scene, "exit_thread") == 0) {
        in_thread(exit_thread_inside);
    } else if (strcmp(scene, "fibers") == 0) {
        switch_fibers();
    } else if (strcmp(scene, "steps") == 0) {
        take_steps();
    } else if (strcmp(scene, "worker") == 0) {
        step_with_worker();
    } else if (strcmp(scene, "instructions") == 0) {
        counts_instructions = 1;
        call_often();
    }
    return 0;
}
