/* Gives out the return stubs, with no lock: an entry goes from free to its key by one atomic
 * exchange, and then stays. thunk_returns.h says what they are for. */
#if defined(__x86_64__) || defined(__aarch64__)

#include "entry/thunk_returns.h"

#include "core/lock.h"
#include "core/own_time.h"

struct nvgen_return_entry nvgen_return_table[RETURN_STUBS];
uint16_t nvgen_return_buckets[RETURN_BUCKETS];
static unsigned taken; /* the stubs that have both a key and a bucket */

/* Reads only as far as the code matches, and so never past its end. */
static bool has_code(uintptr_t address, const char *code, size_t bytes)
{
    size_t same = 0;
    while (same < bytes && ((const char *)address)[same] == code[same])
        same++;
    return same == bytes;
}

/* Unwinders know it in the same way, by its call of rt_sigreturn. A fiber's first function may have
 * a null return address. */
static bool is_signal_trampoline(uintptr_t address)
{
#ifdef __x86_64__
    static const char code[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05"; /* mov $15, %rax; syscall */
#else
    static const char code[] = "\x68\x11\x80\xd2\x01\x00\x00\xd4"; /* mov x8, 139; svc 0 */
#endif
    return address && has_code(address, code, sizeof code - 1);
}

/* A program that links the runtime statically may load it again. All stubs start with the same
 * eight bytes, which no compiler would write. */
static bool is_in_some_stub(uintptr_t address)
{
    return address % STUB_BYTES == STUB_RETURN &&
           has_code(address - STUB_RETURN, nvgen_return_stubs, sizeof(uint64_t));
}

/* Threads that race with one stub try the same buckets in the same order, and so meet in one. */
static void add_to_buckets(unsigned index)
{
    for (size_t bucket = nvgen_return_bucket(LOAD(nvgen_return_table[index].key));;
         bucket = (bucket + 1) % RETURN_BUCKETS) {
        uint16_t seen = 0;
        if (__atomic_compare_exchange_n(&nvgen_return_buckets[bucket], &seen, (uint16_t)(index + 1),
                                        false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ||
            seen == index + 1)
            return;
    }
}

/* Null if all stubs are taken. A thread that finds another's key in the next entry finishes that
 * one's work, so none waits. No key gets two stubs, since it is looked up after `taken` is read. */
static const char *add_key(uintptr_t key)
{
    for (;;) {
        unsigned index = LOAD(taken);
        const char *stub = nvgen_return_stub_if_any(key);
        if (stub || index == RETURN_STUBS)
            return stub;
        uintptr_t none = 0;
        __atomic_compare_exchange_n(&nvgen_return_table[index].key, &none, key, false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
        add_to_buckets(index);
        __atomic_compare_exchange_n(&taken, &index, index + 1, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED);
    }
}

struct miss {
    const char *reason;
    bool reported;
};

static void warn_of_miss(void *miss)
{
    nvgen_warn("calls are missed: %s", ((struct miss *)miss)->reason);
}

/* The lock brings a stack that is large enough, and holds cancellation back. Gives null. */
static const char *report_once(struct miss *miss)
{
    if (!LOAD(miss->reported) && !__atomic_exchange_n(&miss->reported, true, __ATOMIC_RELAXED))
        nvgen_with_lock(warn_of_miss, miss);
    return NULL;
}

const char *nvgen_return_stub(const void *address, uintptr_t flags)
{
    static struct miss pool_is_full = {
        .reason = "wrapped functions are called from too many places, and calls from further ones "
                  "get no range. Wrap fewer, or leave some out with NVGEN_FILTER"};
    static struct miss second_copy = {
        .reason = "the runtime is in this process twice, and a call that one copy hands straight "
                  "to the other gets only the first one's range. Link it as a shared library"};
    uintptr_t key = nvgen_return_key((uintptr_t)address, flags | KEY_MAY_CATCH);
    const char *stub = nvgen_return_stub_if_any(key);
    if (stub)
        return stub;
    /* Two stubs in a row would have the same values for unwinders. */
    if (is_in_some_stub((uintptr_t)address))
        return report_once(&second_copy);
    uint64_t began = nvgen_own_work_begin();
    stub = add_key(is_signal_trampoline((uintptr_t)address) ? key - KEY_MAY_CATCH : key);
    nvgen_own_work_end(began);
    return stub ? stub : report_once(&pool_is_full);
}

#endif
