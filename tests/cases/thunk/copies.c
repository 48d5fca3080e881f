/* copies SCENARIO: coroutines that share one stack by copying it, and others that leave a call in
 * an unusual way. */
#include "pass.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

enum { STACK_BYTES = 256 * 1024 };

static _Alignas(16) char shared[STACK_BYTES];
static ucontext_t scheduler;
static struct coroutine {
    ucontext_t context;
    char stack[STACK_BYTES];
} coroutines[2], *current;

static void switch_to(ucontext_t *context)
{
    swapcontext(&scheduler, context);
}

static long yield(long value)
{
    swapcontext(&current->context, &scheduler);
    return value;
}

static void start(int index, void (*body)(void))
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = shared, .ss_size = sizeof shared};
    context.uc_link = &scheduler;
    makecontext(&context, body, 0);
    current = &coroutines[index];
    switch_to(&context);
    memcpy(current->stack, shared, sizeof shared);
}

/* It may be resumed from the same copy more than once, like a continuation. */
static void resume(int index)
{
    current = &coroutines[index];
    memcpy(shared, current->stack, sizeof shared);
    switch_to(&current->context);
}

static void first(void)
{
    printf("first %ld\n", pass_call(yield, 10));
}

static void second(void)
{
    printf("second %ld\n", pass_call(yield, 20));
}

static void begin_job(void)
{
    printf("job %ld\n", pass_begin(yield, current - coroutines + 1));
}

static void *resume_first(void *unused)
{
    resume(0);
    return unused;
}

static jmp_buf out;

static long jump_out_unless_zero(long value)
{
    if (value)
        longjmp(out, 1);
    return value;
}

static void jump_then_return(void)
{
    for (volatile long left = 200; left >= 0; left--)
        if (!setjmp(out))
            pass_begin(jump_out_unless_zero, left);
    pass_end(0);
}

int main(int argc, char **argv)
{
    const char *scenario = argc > 1 ? argv[1] : "";
    if (strcmp(scenario, "returns") == 0) {
        start(0, first);
        start(1, second);
        resume(0);
        resume(1);
        resume(0);
    } else if (strcmp(scenario, "spans") == 0) {
        start(0, begin_job);
        start(1, begin_job);
        resume(0);
        pass_end(2);
        resume(1);
        pass_end(2);
    } else if (strcmp(scenario, "moves") == 0) {
        pthread_t thread;
        start(0, begin_job);
        pthread_create(&thread, NULL, resume_first, NULL);
        pthread_join(thread, NULL);
        pass_end(1);
    } else if (strcmp(scenario, "longjmp") == 0) {
        jump_then_return();
    } else if (strcmp(scenario, "tails") == 0) {
        pass_jump_begin(jump_out_unless_zero, 0);
        pass_end(0);
        pass_begin_both(jump_out_unless_zero, 0);
        pass_end(0);
    } else {
        return 2;
    }
    return 0;
}
