/* A guard's cleanup runs both when its body returns and when pthread_exit or a cancellation unwinds
 * it, and must tell the two apart. The languages do not help: that unwinding is no C++ exception,
 * and catching it aborts a program that is inside a catch block already. No function of glibc's
 * reports it either.
 *
 * glibc does keep a word of flags for each thread, in the memory that pthread_self points to, and
 * sets one of them before it starts to unwind. The word's offset differs between versions and
 * processors, so it is found by experiment: it is the one whose two lowest bits follow
 * pthread_setcancelstate and pthread_setcanceltype. If there is not exactly one such word, no
 * thread counts as exiting. The memory is only ever read. */
#include "core/exiting.h"

#include "core/support.h"

#include <pthread.h>

#ifdef __GLIBC__

enum { CANCEL_DISABLED = 1, CANCEL_AT_ONCE = 2, EXITING = 16 };

/* A thread's descriptor is longer than this on every processor. */
enum { WORDS = 256 };

enum { UNKNOWN = -1, ABSENT = -2 };

__attribute__((no_sanitize_address, no_sanitize_thread)) static int word_at(int index)
{
    return ((const volatile int *)pthread_self())[index];
}

static void rule_out(bool *others, int flags)
{
    for (int index = 0; index < WORDS; index++)
        others[index] |= (word_at(index) & (CANCEL_DISABLED | CANCEL_AT_ONCE)) != flags;
}

/* None of these three states lets a pending cancellation act. */
__attribute__((cold, noinline)) static int find_flags(void)
{
    bool others[WORDS] = {0};
    int state, type, ignored, found = ABSENT, count = 0;
    uint64_t mask = nvgen_block_signals();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    // NOLINTNEXTLINE(cert-pos47-c): cancellation is disabled
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
    rule_out(others, CANCEL_DISABLED | CANCEL_AT_ONCE);
    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &ignored);
    rule_out(others, CANCEL_DISABLED);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &ignored);
    rule_out(others, 0);
    pthread_setcancelstate(state, &ignored);
    nvgen_restore_signals(mask);
    pthread_setcanceltype(type, &ignored);
    for (int index = 0; index < WORDS; index++)
        if (!others[index])
            found = index, count++;
    return count == 1 ? found : ABSENT;
}

static int index_of_flags(void)
{
    static int flags = UNKNOWN;
    int index = LOAD(flags);
    if (UNLIKELY(index == UNKNOWN))
        STORE(flags, index = find_flags());
    return index;
}

bool nvgen_thread_is_exiting(void)
{
    int index = index_of_flags();
    return index >= 0 && (word_at(index) & EXITING);
}

/* A thread that has returned gets the flag only after the destructors of its keys. */
bool nvgen_thread_has_returned(void)
{
    return index_of_flags() >= 0 && !nvgen_thread_is_exiting();
}

#else

/* musl runs no cleanups when a thread exits. */
bool nvgen_thread_is_exiting(void)
{
    return false;
}

bool nvgen_thread_has_returned(void)
{
    return false;
}

#endif
