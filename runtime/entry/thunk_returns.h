/* The return stubs, through which the thunk gets control back and keeps nothing off the stack.
 * The assembly includes this too.
 *
 * The problem. The real function must find its stack arguments where the caller put them, and
 * nobody knows how many there are, so the thunk can have no frame under it. The only word that it
 * may change is the return address. Were the true one kept for each call, in memory or in a
 * register, then a stack that is copied, a collector that scans it, or an unwinder would miss it.
 *
 * The approach. A program has few distinct return addresses, and each gets a stub of its own from a
 * fixed pool. The stub calls the real function, so the stub's address takes the true one's place on
 * the stack. Its entry in a table, the key, holds the true address and never changes. So a stack
 * tells all that is needed to return through it: at any time, on any thread, and more than once.
 *
 * Unwinding. A stub's frame has no size: it shares its stack pointer, S, with the caller. That
 * misleads unwinders, which must find the catching frame again in their second pass. libgcc knows a
 * frame by the CFA of the frame that it called, and LLVM's libunwind by its stack pointer, which
 * its older versions set to that CFA whatever the rules say. So the call frame information shows
 * two frames, and gives them values that no true frame has, since those are multiples of 8:
 *
 *   frame            libgcc knows it by   stack pointer   personality routine
 *   the stub         S                    S               none
 *   the way back     S + 1                S + 3 (*)       pops the range
 *   the caller       S + 2                S               its own, which may catch
 *
 * (*) An unwinder that ignores the rule for the stack pointer has S + 1 here. The way back sees
 * that, and then gives S as its CFA, so that the caller's stack pointer is right all the same.
 *
 * libgcc thus takes no other frame for the caller. LLVM's takes the stub for it, but has nothing
 * to do at a frame with no personality routine. libunwind.so.8 goes by the return address. The
 * runtime never reads an unwinder's context, so any number of them may be in the process.
 *
 * A signal handler, and a function that it jumps to, return to the system's trampoline. That
 * catches nothing, but unwinders take the CFA before it for the address of the signal's context. So
 * for such a call both CFAs are S. */
#ifndef NVGEN_THUNK_RETURNS_H
#define NVGEN_THUNK_RETURNS_H

#define RETURN_STUBS 28672
#define STUB_BYTES 16

/* A key is the return address above a byte of flags, and is never 0. */
#define KEY_ADDRESS_SHIFT 8
#define KEY_MAY_CATCH 1 /* the address is not the signal trampoline's */
#define KEY_WIDE 2      /* the call came through nvgen_thunk_wide */
#define KEY_TICKET_SHIFT 2
#define KEY_TICKETS 0xfc /* see thunk_records.h */

/* Added to a stub's address for the assembly: the stub that led to this tail call is given up. */
#define REPLACES_STUB 1

/* Where in a stub the real function returns to. */
#ifdef __x86_64__
#define STUB_RETURN 3
#else
#define STUB_RETURN 8
#endif

#ifndef __ASSEMBLER__
#include "core/support.h"

/* The entries are as far apart as the stubs, so that one distance leads from each to its own. */
extern struct nvgen_return_entry {
    _Alignas(STUB_BYTES) uintptr_t key; /* 0 while the stub is free */
} nvgen_return_table[RETURN_STUBS] __attribute__((visibility("hidden")));
extern const char nvgen_return_stubs[] __attribute__((visibility("hidden")));

static inline uintptr_t nvgen_return_key(uintptr_t address, uintptr_t flags)
{
    return (address << KEY_ADDRESS_SHIFT) + flags;
}

/* The key of the stub that a call returns to, or 0 if it returns elsewhere. */
static inline uintptr_t nvgen_return_key_at(const void *address)
{
    size_t index = ((uintptr_t)address - (uintptr_t)nvgen_return_stubs) / STUB_BYTES;
    return index < RETURN_STUBS ? LOAD(nvgen_return_table[index].key) : 0;
}

/* Stubs are given out in order, so that those of a loop share pages and cache lines. A hash table
 * finds them: a bucket holds 0, or a stub's index plus 1. */
enum { RETURN_BUCKET_BITS = 15, RETURN_BUCKETS = 1 << RETURN_BUCKET_BITS };
_Static_assert(RETURN_STUBS <= RETURN_BUCKETS / 8 * 7, "a search soon meets a free bucket");
extern uint16_t nvgen_return_buckets[RETURN_BUCKETS] __attribute__((visibility("hidden")));

/* The buckets are searched from here, upwards and round. */
static inline size_t nvgen_return_bucket(uintptr_t key)
{
    return key * 0x9E3779B97F4A7C15ULL >> (64 - RETURN_BUCKET_BITS);
}

/* Null if the key has no stub yet. */
static inline const char *nvgen_return_stub_if_any(uintptr_t key)
{
    for (size_t bucket = nvgen_return_bucket(key);; bucket = (bucket + 1) % RETURN_BUCKETS) {
        size_t number = LOAD(nvgen_return_buckets[bucket]);
        if (UNLIKELY(!number))
            return NULL;
        if (LIKELY(LOAD(nvgen_return_table[number - 1].key) == key))
            return nvgen_return_stubs + (number - 1) * STUB_BYTES;
    }
}

/* The stub that returns to that address. `flags` may have KEY_WIDE and a ticket. Null if there can
 * be none, which is reported once. */
const char *nvgen_return_stub(const void *address, uintptr_t flags);

#endif
#endif
