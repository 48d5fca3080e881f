/* How the guard of a body with expressions enters the steps of nvgen_call.h. See nvgen_guard.h. */
#if !defined(NVGEN_GUARD_CALL_H) && !defined(__ASSEMBLER__)
#define NVGEN_GUARD_CALL_H

#include "nvgen_guard.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

#ifdef NVGEN_BODY

#ifdef __cplusplus
extern "C++" {
#endif

#include "nvgen_call.h"

#ifdef __cplusplus
#include "nvgen_dependent.h"

extern "C" {
#endif

/* The bits of a call's nvgen_has. */
enum { NVGEN_HAS_BEGIN = 1, NVGEN_HAS_END = 2, NVGEN_HAS_SPANS = 3, NVGEN_HAS_CONDITION = 4 };

/* Each takes the call, and has entered if it gives true.
 *
 * The first needs the call's site, cell and nvgen_has, and takes the guard's place. nvgen_open then
 * sets the token. The second ends the call's range, and takes the call a second time if an
 * exception is leaving. A function with no spans pops its token as a plain guard does. */
NVGEN_DIRECT nvgen_entry_fn nvgen_guard_before, nvgen_guard_after;

#ifdef __cplusplus
}
#elif defined(__EXCEPTIONS)
/* With -fexceptions, a C++ exception runs the cleanups of C too. */
NVGEN_PUBLIC __attribute__((__weak__, __nothrow__)) int
nvgen_uncaught_exceptions(void) __asm__("_ZSt19uncaught_exceptionsv");
#endif

/* Each step that a guard takes has a twin here that goes through the trampoline, where there is
 * one: a C call, even on a path that is never taken, would make the body spill its arguments. */
#ifdef NVGEN_TRAMPOLINE
#define NVGEN_KEEPING(function, first, second, ...)                                                \
    nvgen_call_entry((nvgen_entry_fn *)(nvgen_fn)function, (void *)(first), (const void *)(second))
#define NVGEN_STEP(step, ...) NVGEN_KEEPING(step, __VA_ARGS__, 0, 0)
#define NVGEN_COUNT_EXCEPTIONS() (int)NVGEN_KEEPING(nvgen_uncaught_exceptions, 0, 0, 0)
#else
#define NVGEN_STEP(step, ...) step(__VA_ARGS__)
#define NVGEN_COUNT_EXCEPTIONS nvgen_uncaught_exceptions
#endif

NVGEN_HELPER int nvgen_guard_span_in_use(struct nvgen_call *nvgen_call, const char *nvgen_span_key)
{
    return (int)NVGEN_STEP(nvgen_span_in_use, nvgen_call, nvgen_span_key);
}

NVGEN_HELPER void nvgen_guard_claim(struct nvgen_call *nvgen_call,
                                    const struct nvgen_value *nvgen_key)
{
    NVGEN_STEP(nvgen_claim, nvgen_call, nvgen_key);
}

NVGEN_HELPER void nvgen_guard_admit(struct nvgen_call *nvgen_call,
                                    const struct nvgen_range *nvgen_wanted)
{
    NVGEN_STEP(nvgen_admit, nvgen_call, nvgen_wanted);
}

NVGEN_HELPER void nvgen_guard_open(struct nvgen_call *nvgen_call,
                                   const struct nvgen_value *nvgen_values)
{
    NVGEN_STEP(nvgen_open, nvgen_call, nvgen_values);
}

NVGEN_HELPER long nvgen_guard_next_claim(struct nvgen_call *nvgen_call)
{
    return (long)NVGEN_STEP(nvgen_next_claim, nvgen_call);
}

NVGEN_HELPER void nvgen_guard_end_claim(struct nvgen_call *nvgen_call)
{
    NVGEN_STEP(nvgen_end_claim, nvgen_call);
}

NVGEN_HELPER void nvgen_guard_finish(struct nvgen_call *nvgen_call)
{
    NVGEN_STEP(nvgen_finish, nvgen_call);
}

NVGEN_HELPER const char *nvgen_guard_text(const void *nvgen_bytes, long nvgen_length)
{
    return (const char *)NVGEN_STEP(nvgen_text, nvgen_bytes, nvgen_length);
}

NVGEN_HELPER int nvgen_guard_exceptions(void)
{
#if defined(__cpp_exceptions)
    return NVGEN_COUNT_EXCEPTIONS();
#elif defined(__EXCEPTIONS) && !defined(__cplusplus)
    return nvgen_uncaught_exceptions ? NVGEN_COUNT_EXCEPTIONS() : 0;
#else
    return 0;
#endif
}

/* A span ends even where the function that ends it is above the level, or filtered out. */
NVGEN_HELPER NVGEN_CONSTEXPR int nvgen_guard_wanted(int nvgen_level, int nvgen_has)
{
    return NVGEN_AT_RUN_TIME &&
           (nvgen_may_be_on(nvgen_level) || ((nvgen_has & NVGEN_HAS_END) && nvgen_any_id_in_use()));
}

NVGEN_HELPER int nvgen_guard_enter(struct nvgen_call *nvgen_call, int nvgen_has,
                                   const char *nvgen_site)
{
    NVGEN_OWN_CELL(nvgen_site, 0, 0);
    if (nvgen_is_off && !((nvgen_has & NVGEN_HAS_END) && NVGEN_READ(nvgen_ids_in_use)))
        return 0;
    NVGEN_RUNTIME_FILLS(nvgen_call);
    nvgen_call->nvgen_site = nvgen_site;
    nvgen_call->nvgen_cell = nvgen_own;
    nvgen_call->nvgen_has = nvgen_has;
    if (!nvgen_call_entry(nvgen_guard_before, nvgen_call, NVGEN_IF_CELLS(nvgen_own, NVGEN_NULL)))
        return 0;
    if (nvgen_has & NVGEN_HAS_SPANS)
        nvgen_call->nvgen_exceptions = nvgen_guard_exceptions();
    return 1;
}

NVGEN_HELPER int nvgen_guard_enter_again(struct nvgen_call *nvgen_call)
{
    int nvgen_thrown = nvgen_guard_exceptions() > nvgen_call->nvgen_exceptions;
    return nvgen_call_entry(nvgen_guard_after, nvgen_call,
                            nvgen_thrown ? nvgen_call : NVGEN_NULL) != 0;
}

/* The arguments after the site are the code that comes before the body. */
#define NVGEN_EVALUATE(token, level, has, site, ...)                                               \
    if (nvgen_guard_wanted(level, has) && nvgen_guard_enter(nvgen_call, has, site)) {              \
        {__VA_ARGS__} token = nvgen_call->nvgen_token;                                             \
    }

/* The braces let a goto or a case jump past it. */
#define NVGEN_PHASE_WITH(name, ...)                                                                \
    NVGEN_PHASE_END(name)                                                                          \
    {                                                                                              \
        struct nvgen_call nvgen_call[1];                                                           \
        NVGEN_EVALUATE(NVGEN_HELD(name), __VA_ARGS__)                                              \
    }

/* A call with spans lasts as long as the body, under a name that no phase's call shadows. */
#define NVGEN_EVALUATE_SPANS(...)                                                                  \
    {                                                                                              \
        struct nvgen_call *nvgen_call = nvgen_spanning;                                            \
        NVGEN_EVALUATE(nvgen_spans.nvgen_token, __VA_ARGS__)                                       \
    }

#ifndef __cplusplus

struct nvgen_spans_guard {
    nvgen_word nvgen_token;
    struct nvgen_call *nvgen_call;
};

NVGEN_HELPER void nvgen_spans_end(const struct nvgen_spans_guard *nvgen_spans)
{
    if (NVGEN_RARELY(nvgen_spans->nvgen_token) && nvgen_guard_enter_again(nvgen_spans->nvgen_call))
        nvgen_guard_finish(nvgen_spans->nvgen_call);
}

/* Declarations alone, since in C89 none may follow a statement. C can evaluate nothing after the
 * body, so `later` is unused. */
#define NVGEN_BODY_WITH(...)                                                                       \
    NVGEN_HOLD(nvgen_body __attribute__((__unused__)), __extension__({                             \
                   struct nvgen_call nvgen_call[1];                                                \
                   nvgen_word nvgen_token = 0;                                                     \
                   NVGEN_EVALUATE(nvgen_token, __VA_ARGS__) nvgen_token;                           \
               }))
#define NVGEN_BODY_WITH_SPANS(later, ...)                                                          \
    struct nvgen_call nvgen_spanning[1];                                                           \
    __extension__ struct nvgen_spans_guard nvgen_spans                                             \
        __attribute__((__cleanup__(nvgen_spans_end))) = {0, nvgen_spanning};                       \
    int nvgen_evaluated __attribute__((__unused__)) = __extension__({                              \
        NVGEN_EVALUATE_SPANS(__VA_ARGS__)                                                          \
        0;                                                                                         \
    });

#else

struct nvgen_nothing_later {
    NVGEN_HELPER void operator()() const {}
};

/* The code that comes after the body catches every exception, but pthread_exit must get through. */
#if __cplusplus >= 201103L
#define NVGEN_MAY_UNWIND(condition) noexcept(!(condition))
#else
#define NVGEN_MAY_UNWIND(condition)
#endif

template <class nvgen_function> struct nvgen_spans_guard {
    nvgen_word nvgen_token;
    struct nvgen_call *nvgen_state;
    const nvgen_function *nvgen_later;

    NVGEN_EVERYWHERE NVGEN_INLINE NVGEN_UNHOOKED NVGEN_CONSTEXPR ~nvgen_spans_guard()
        NVGEN_MAY_UNWIND(!__is_empty(nvgen_function))
    {
        if (NVGEN_RARELY(nvgen_token) && nvgen_guard_enter_again(nvgen_state)) {
            (*nvgen_later)();
            nvgen_guard_finish(nvgen_state);
        }
    }
};

#define NVGEN_BODY_WITH(...)                                                                       \
    NVGEN_HOLD(nvgen_body, 0)                                                                      \
    {                                                                                              \
        struct nvgen_call nvgen_call[1];                                                           \
        NVGEN_EVALUATE(nvgen_body.nvgen_token, __VA_ARGS__)                                        \
    }
#define NVGEN_NOTHING_LATER nvgen_nothing_later nvgen_later;
#define NVGEN_LATER(...) auto nvgen_later = __VA_ARGS__;
#define NVGEN_BODY_WITH_SPANS(later, ...)                                                          \
    struct nvgen_call nvgen_spanning[1];                                                           \
    later nvgen_spans_guard<__typeof__(nvgen_later)> nvgen_spans = {0, nvgen_spanning,             \
                                                                    &nvgen_later};                 \
    NVGEN_EVALUATE_SPANS(__VA_ARGS__)
}
#endif
#endif
#endif
