/* The guards that an overlay puts into bodies. Not for hand-written code, and like nvgen_wrap.h it
 * only ever grows.
 *
 * It comes before a source's first line, so it includes no system header, and suits every C and C++
 * from C89 and C++98 on. nvgen_hand.h says why a guard has no static variable. A site is a string
 * instead: a key of 8 bytes, by which the runtime remembers it; its level, kind and span's sort, a
 * byte each; and these, each with its terminator: colour, label, domain, category, span, and the
 * name and the enumerators of each field. */
#if !defined(NVGEN_GUARD_H) && !defined(__ASSEMBLER__)
#define NVGEN_GUARD_H
#ifndef NVGEN_GUARD_WARNINGS
#pragma GCC system_header
#endif

#include "nvgen_base.h"

#if defined(NVGEN_DISABLE) || defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) ||         \
    defined(__SYCL_DEVICE_ONLY__) || defined(__NVPTX__) || defined(__AMDGCN__)

#define NVGEN_GUARDED(...)
#define NVGEN_GUARDED_CONSTEXPR(...)

#else

#include "nvgen_hand.h"

#define NVGEN_GUARDED(...) __VA_ARGS__

#if defined(__cplusplus) && defined(__cpp_constexpr_dynamic_alloc)
#define NVGEN_GUARDED_CONSTEXPR(...) __VA_ARGS__
#define NVGEN_CONSTEXPR constexpr
#define NVGEN_AT_RUN_TIME (!__builtin_is_constant_evaluated())
#else
#define NVGEN_GUARDED_CONSTEXPR(...)
#define NVGEN_CONSTEXPR
#define NVGEN_AT_RUN_TIME 1
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What a guard with expressions asks, in this order. BEFORE and AFTER answer 0 where nothing is to
 * be evaluated; otherwise RESUME and FINISH must follow. */
enum {
    NVGEN_ASK_BEFORE = 16, /* site: gives the bits below */
    NVGEN_ASK_IN_USE,      /* a span's label */
    NVGEN_ASK_CLAIM,       /* its key and index */
    NVGEN_ASK_DESCRIBE,    /* the fields' values */
    NVGEN_ASK_RESUME,      /* gives the token */
    NVGEN_ASK_AFTER,       /* token, and whether an exception is leaving */
    NVGEN_ASK_NEXT_CLAIM,  /* gives its index plus one, or 0 */
    NVGEN_ASK_END_CLAIM,
    NVGEN_ASK_FINISH /* a struct nvgen_outcome */
};

enum { NVGEN_ENDS_ON = 1, NVGEN_RANGE_ON = 2, NVGEN_SPAN_ON = 4 };

struct nvgen_value {
    nvgen_word nvgen_bits, nvgen_type; /* NVGEN_FIELD_*, or NVGEN_NO_FIELD */
};

enum { NVGEN_NO_FIELD = 15 };

struct nvgen_outcome {
    struct nvgen_value nvgen_key, nvgen_bytes;
    int nvgen_when, nvgen_begins, nvgen_exceptions;
};

/* `stack` is the body's stack pointer and `place` its code. Gives a token to leave with, or 0. */
NVGEN_PUBLIC nvgen_word nvgen_guard_enter_from(const char *site, void *stack, void *place);
NVGEN_PUBLIC nvgen_word nvgen_guard_enter_here(const char *site);
NVGEN_PUBLIC void nvgen_guard_leave_from(nvgen_word token, void *stack);
NVGEN_PUBLIC void nvgen_guard_leave_here(nvgen_word token);

#ifdef __cplusplus
}
#endif

#ifdef NVGEN_CLOBBERS
#define NVGEN_PRESERVING(function, answer, argument)                                               \
    __asm__ __volatile__(NVGEN_MOVE_STACK("-128") "push{q} %1\n\t" NVGEN_CALL(                     \
                             function) "pop{q} %0\n\t" NVGEN_MOVE_STACK("+128")                    \
                         : "=r"(answer)                                                            \
                         : "r"(argument)                                                           \
                         : NVGEN_CLOBBERS)
#define NVGEN_GUARD_ENTER(token, site) NVGEN_PRESERVING("nvgen_guard_enter", token, site)
#define NVGEN_GUARD_LEAVE(token) NVGEN_PRESERVING("nvgen_guard_leave", token, token)
#else
#define NVGEN_GUARD_ENTER(token, site) ((token) = nvgen_guard_enter_here(site))
#define NVGEN_GUARD_LEAVE(token) nvgen_guard_leave_here(token)
#endif

#define NVGEN_RARELY(condition) __builtin_expect((condition) != 0, 0)
#define NVGEN_HELPER NVGEN_EVERYWHERE NVGEN_INLINE __attribute__((__nothrow__))

/* A span ends even where the function that ends it is above the level. */
NVGEN_HELPER NVGEN_CONSTEXPR int nvgen_guard_wanted(int nvgen_level, int nvgen_ends)
{
    return NVGEN_AT_RUN_TIME && NVGEN_RARELY(nvgen_level <= NVGEN_READ(nvgen_threshold) ||
                                             (nvgen_ends && NVGEN_READ(nvgen_ids_in_use)));
}

NVGEN_HELPER NVGEN_CONSTEXPR nvgen_word nvgen_guard_begin(int nvgen_level, const char *nvgen_site)
{
    nvgen_word nvgen_token = 0;
    if (NVGEN_AT_RUN_TIME && NVGEN_RARELY(nvgen_level <= NVGEN_READ(nvgen_threshold)))
        NVGEN_GUARD_ENTER(nvgen_token, nvgen_site);
    return nvgen_token;
}

NVGEN_HELPER NVGEN_CONSTEXPR void nvgen_guard_end(const nvgen_word *nvgen_held)
{
    nvgen_word nvgen_token = *nvgen_held;
    if (NVGEN_RARELY(nvgen_token))
        NVGEN_GUARD_LEAVE(nvgen_token);
}

#ifdef __cplusplus
extern "C++" {
struct nvgen_body_guard {
    nvgen_word nvgen_token;
    NVGEN_HELPER NVGEN_CONSTEXPR ~nvgen_body_guard()
    {
        if (NVGEN_RARELY(nvgen_token)) {
            nvgen_word nvgen_spent = nvgen_token;
            NVGEN_GUARD_LEAVE(nvgen_spent);
        }
    }
};
}
#define NVGEN_HOLD(name, token) nvgen_body_guard name = {token};
#define NVGEN_HELD(name) name.nvgen_token
#else
#define NVGEN_HOLD(name, token)                                                                    \
    nvgen_word name __attribute__((__cleanup__(nvgen_guard_end), __unused__)) = token;
#define NVGEN_HELD(name) name
#endif

/* In a body that calls setjmp, a guard must stay in memory. */
#define NVGEN_KEEP(name) void *volatile name##_kept __attribute__((__unused__)) = &name;

#define NVGEN_BODY(level, site) NVGEN_HOLD(nvgen_body, nvgen_guard_begin(level, site))

/* The phases of a block share a variable at its start, so no jump within the block passes it. */
#define NVGEN_PHASES(name) NVGEN_HOLD(name, 0)
#define NVGEN_PHASE_END(name) nvgen_guard_end(&NVGEN_HELD(name)), NVGEN_HELD(name) = 0;
#define NVGEN_PHASE(name, level, site)                                                             \
    nvgen_guard_end(&NVGEN_HELD(name)), NVGEN_HELD(name) = nvgen_guard_begin(level, site);

#endif
#endif
