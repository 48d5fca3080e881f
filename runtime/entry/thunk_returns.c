/* Gives out the return stubs, with no lock: an entry goes from free to its key by one atomic
 * exchange, and then stays. thunk_returns.h says what they are for. */
#if defined(__x86_64__) || defined(__aarch64__)

#include "entry/thunk_returns.h"

#include "core/lock.h"

/* The rest stay free, so that a search ends, and ends soon. */
enum { MOST_TAKEN = RETURN_STUBS / 8 * 7 };

struct nvgen_return_entry nvgen_return_table[RETURN_STUBS];
static unsigned taken;

/* All stubs start with the same eight bytes, which no compiler would write. They lie on the page of
 * the call instruction, so they can be read. */
static bool is_in_some_stub(const void *address)
{
    return (uintptr_t)address % STUB_BYTES == STUB_RETURN &&
           *(const uint64_t *)((uintptr_t)address - STUB_RETURN) ==
               *(const uint64_t *)nvgen_return_stubs;
}

static bool reserve_entry(void)
{
    unsigned count = LOAD(taken);
    while (count < MOST_TAKEN && !__atomic_compare_exchange_n(&taken, &count, count + 1, true,
                                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return count < MOST_TAKEN;
}

/* Threads that race with one key try the same entries in the same order, and so meet in one. */
static const char *add_key(uintptr_t key)
{
    for (size_t index = nvgen_return_index(key);; index = (index + 1) % RETURN_STUBS) {
        uintptr_t seen = 0;
        __atomic_compare_exchange_n(&nvgen_return_table[index].key, &seen, key, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
        if (seen == key)
            __atomic_sub_fetch(&taken, 1, __ATOMIC_RELAXED);
        if (!seen || seen == key)
            return nvgen_return_stubs + index * STUB_BYTES;
    }
}

static void warn_of_missed_calls(void *unused)
{
    (void)unused;
    nvgen_warn("calls are missed: the thunk has been called from %d places, and calls from further "
               "places get no range. Wrap fewer functions, or leave some out with NVGEN_FILTER",
               MOST_TAKEN);
}

const char *nvgen_return_stub(const void *address, uintptr_t flags)
{
    static bool warned;
    uintptr_t key = nvgen_return_key((uintptr_t)address,
                                     flags | (is_in_some_stub(address) ? 0 : KEY_TRUE_CALLER));
    const char *stub = nvgen_return_stub_if_any(key);
    if (stub)
        return stub;
    if (reserve_entry())
        return add_key(key);
    /* The lock brings a stack that is large enough, and holds cancellation back. */
    if (!LOAD(warned) && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        nvgen_with_lock(warn_of_missed_calls, NULL);
    return NULL;
}

#endif
