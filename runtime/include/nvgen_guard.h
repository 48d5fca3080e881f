/* The guards that an overlay puts into bodies. Not for hand-written code.
 *
 * It comes before a source's first line, so it includes no system header, and suits every C and C++
 * from C89 and C++98 on. A site is a string, read on
 * the first call: a key of 8 bytes, which its inlined copies share; its level, kind and span's
 * sort, a byte each; and these, each with its terminator: colour, label, domain, category and span.
 * With expressions, a letter for each field's type follows, which is '?' where that varies; and
 * then the span_key and the fields of struct nvgen_extras. Last come the marks that tell which
 * function this is: see loader/guarded.c. */
#if !defined(NVGEN_GUARD_H) && !defined(__ASSEMBLER__)
#define NVGEN_GUARD_H

#include "nvgen_base.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

#ifdef NVGEN_NO_RANGES

#define NVGEN_GUARDED(...)
#define NVGEN_GUARDED_CONSTEXPR(...)

#else

/* A copy may be included inside a module, to which these must not belong. */
#ifdef __cplusplus
extern "C++" {
#endif

#include "nvgen_hand.h"

#define NVGEN_GUARDED(...) __VA_ARGS__

#if defined(__cplusplus) && defined(__cpp_constexpr_dynamic_alloc)
#define NVGEN_GUARDED_CONSTEXPR(...) __VA_ARGS__
#define NVGEN_AT_RUN_TIME (!__builtin_is_constant_evaluated())
#else
#define NVGEN_GUARDED_CONSTEXPR(...)
#define NVGEN_AT_RUN_TIME 1
#endif

NVGEN_HELPER nvgen_word nvgen_guard_unless_off(const char *nvgen_site)
{
    NVGEN_OWN_CELL(nvgen_site, 0, 0);
    return nvgen_is_off ? 0
                        : NVGEN_IF_CELLS(nvgen_guard_by_cell(nvgen_own, nvgen_site),
                                         ((void)nvgen_own, nvgen_guard_enter_here(nvgen_site)));
}

NVGEN_HELPER NVGEN_CONSTEXPR nvgen_word nvgen_guard_begin(int nvgen_level, const char *nvgen_site)
{
    return NVGEN_AT_RUN_TIME && nvgen_may_be_on(nvgen_level) ? nvgen_guard_unless_off(nvgen_site)
                                                             : 0;
}

NVGEN_HELPER NVGEN_CONSTEXPR void nvgen_guard_end(const nvgen_word *nvgen_held)
{
    if (NVGEN_RARELY(*nvgen_held))
        nvgen_scope_pop(*nvgen_held);
}

#ifdef __cplusplus
struct nvgen_body_guard {
    nvgen_word nvgen_token;
    NVGEN_HELPER NVGEN_CONSTEXPR ~nvgen_body_guard() { nvgen_guard_end(&nvgen_token); }
};
}
#define NVGEN_HOLD(name, token) nvgen_body_guard name = {token};
#define NVGEN_HELD(name) name.nvgen_token
#else
#define NVGEN_HOLD(name, token)                                                                    \
    nvgen_word name __attribute__((__cleanup__(nvgen_guard_end))) = token;
#define NVGEN_HELD(name) name
#endif

/* In a body that calls setjmp, a guard must stay in memory. */
#define NVGEN_KEEP(name) void *volatile name##_kept __attribute__((__unused__)) = &name;

#define NVGEN_BODY(level, site)                                                                    \
    NVGEN_HOLD(nvgen_body __attribute__((__unused__)), nvgen_guard_begin(level, site))

/* The phases of a block share a variable at its start, so no jump within the block passes it. */
#define NVGEN_PHASES(name) NVGEN_HOLD(name, 0)
#define NVGEN_PHASE_END(name) nvgen_guard_end(&NVGEN_HELD(name)), NVGEN_HELD(name) = 0;
#define NVGEN_PHASE(name, level, site)                                                             \
    nvgen_guard_end(&NVGEN_HELD(name)), NVGEN_HELD(name) = nvgen_guard_begin(level, site);

#endif
#endif
