/* The guards of bodies that have expressions: names, payloads and spans. See nvgen_guard.h. */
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
extern "C" {
#endif

/* A guard takes the steps of nvgen_call.h through a trampoline, in this order. BEFORE and AFTER
 * answer 0 where nothing is to be evaluated; otherwise DESCRIBE or RESUME, and FINISH, must follow.
 */
enum {
    NVGEN_ASK_BEFORE = 16, /* the site, and its cell */
    NVGEN_ASK_IN_USE,      /* a span's label */
    NVGEN_ASK_CLAIM,       /* its key and index */
    NVGEN_ASK_DESCRIBE,    /* the fields' values */
    NVGEN_ASK_RESUME,
    NVGEN_ASK_AFTER,      /* whether an exception is leaving */
    NVGEN_ASK_NEXT_CLAIM, /* gives its index plus one, or 0 */
    NVGEN_ASK_END_CLAIM,
    NVGEN_ASK_FINISH /* a struct nvgen_outcome */
};

enum { NVGEN_ENDS_ON = 1, NVGEN_RANGE_ON = 2, NVGEN_SPAN_ON = 4 };

struct nvgen_value {
    nvgen_word nvgen_bits, nvgen_type; /* NVGEN_FIELD_* or NVGEN_NO_FIELD, and NVGEN_SHOWN */
};

enum { NVGEN_NO_FIELD = 15 };

struct nvgen_outcome {
    struct nvgen_value nvgen_key, nvgen_bytes;
    int nvgen_when, nvgen_begins, nvgen_exceptions;
};

/* A guard's call in progress. The last three are the runtime's. */
struct nvgen_guard_call {
    struct nvgen_call nvgen_call;
    nvgen_word nvgen_token, nvgen_number; /* the second is the cell at first, and then a step's */
    int nvgen_step;
    void *nvgen_place;
    const char *nvgen_site;
    void *nvgen_record;
    struct nvgen_span nvgen_span;
};

/* Each takes the call first. */
NVGEN_DIRECT nvgen_entry_fn nvgen_guard_before; /* the site */
NVGEN_DIRECT nvgen_entry_fn nvgen_guard_resume; /* the fields' values, or null */
NVGEN_DIRECT nvgen_entry_fn nvgen_guard_step;   /* the pointer that any other step takes */

#ifdef __cplusplus
}
#endif

/* A span ends even where the function that ends it is above the level, or filtered out. */
NVGEN_HELPER NVGEN_CONSTEXPR int nvgen_guard_wanted(int nvgen_level, int nvgen_ends)
{
    return NVGEN_AT_RUN_TIME &&
           (nvgen_may_be_on(nvgen_level) || (nvgen_ends && nvgen_any_id_in_use()));
}

NVGEN_HELPER nvgen_word nvgen_guard_ask(struct nvgen_guard_call *nvgen_state, int nvgen_step,
                                        const void *nvgen_pointer, nvgen_word nvgen_number)
{
    if (nvgen_step == NVGEN_ASK_DESCRIBE || nvgen_step == NVGEN_ASK_RESUME)
        return nvgen_call_entry(nvgen_guard_resume, nvgen_state, nvgen_pointer);
    nvgen_state->nvgen_step = nvgen_step;
    nvgen_state->nvgen_number = nvgen_number;
    return nvgen_call_entry(nvgen_guard_step, nvgen_state, nvgen_pointer);
}

NVGEN_HELPER nvgen_word nvgen_guard_parts_on(const struct nvgen_call *nvgen_call)
{
    return NVGEN_ENDS_ON | (nvgen_call->nvgen_range ? NVGEN_RANGE_ON : 0) |
           (nvgen_call->nvgen_span ? NVGEN_SPAN_ON : 0);
}

/* The fast path does not look at the level, so a guard that ends spans does not take it. */
NVGEN_HELPER int nvgen_guard_start(struct nvgen_guard_call *nvgen_state, int nvgen_ends,
                                   const char *nvgen_site)
{
    NVGEN_OWN_CELL(nvgen_site, 0, 0);
    if (nvgen_is_off && !(nvgen_ends && NVGEN_READ(nvgen_ids_in_use)))
        return 0;
    NVGEN_RUNTIME_FILLS(nvgen_state);
    nvgen_state->nvgen_place = NVGEN_IF_CELLS(nvgen_own, nvgen_here());
    if (nvgen_ends)
        return nvgen_guard_ask(nvgen_state, NVGEN_ASK_BEFORE, nvgen_site, (nvgen_cell)nvgen_own) !=
               0;
    nvgen_state->nvgen_number = (nvgen_cell)nvgen_own;
    return nvgen_call_entry(nvgen_guard_before, nvgen_state, nvgen_site) != 0;
}

#define NVGEN_GUARD_ASK(what, pointer, number)                                                     \
    nvgen_guard_ask(&nvgen_state, NVGEN_ASK_##what, pointer, (nvgen_word)(number))

/* nvgen_text, with no C call to make the body spill its arguments. */
NVGEN_HELPER const char *nvgen_guard_text(const void *nvgen_bytes, long nvgen_length)
{
    return (const char *)nvgen_call_entry((nvgen_entry_fn *)(nvgen_fn)nvgen_text,
                                          (void *)nvgen_bytes, (const void *)nvgen_length);
}

#define NVGEN_LONG(value) ((long)(value))

/* Where the generator knows the type. */
#define NVGEN_INTEGER_BITS(value) (nvgen_word)(value)
#define NVGEN_FLOATING_BITS(value) nvgen_real_bits((double)(value))
#define NVGEN_ADDRESS_BITS(value) (nvgen_word)(__UINTPTR_TYPE__)(value)
#define NVGEN_SET(place, sort, type, value)                                                        \
    (place).nvgen_bits = NVGEN_##sort##_BITS(value), (place).nvgen_type = NVGEN_FIELD_##type

#ifdef __cpp_exceptions
/* An expression that throws costs its payload or its span, and no more. */
#define NVGEN_ATTEMPT(...)                                                                         \
    try {                                                                                          \
        __VA_ARGS__                                                                                \
    } catch (...) {                                                                                \
    }
extern "C" NVGEN_PUBLIC int nvgen_uncaught_exceptions() __asm__("_ZSt19uncaught_exceptionsv");
#define NVGEN_EXCEPTIONS nvgen_uncaught_exceptions()
#else
#define NVGEN_ATTEMPT(...)                                                                         \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define NVGEN_EXCEPTIONS 0
#endif

/* For expressions that call something. */
#define NVGEN_UNCANCELLED(...)                                                                     \
    {                                                                                              \
        NVGEN_HOLD_CANCEL();                                                                       \
        NVGEN_ATTEMPT(__VA_ARGS__) NVGEN_ALLOW_CANCEL();                                           \
    }

#define NVGEN_EVALUATE(token, level, ends, site, ...)                                              \
    if (nvgen_guard_wanted(level, ends) && nvgen_guard_start(&nvgen_state, ends, site)) {          \
        nvgen_word nvgen_on = nvgen_guard_parts_on(&nvgen_state.nvgen_call);                       \
        (void)nvgen_on;                                                                            \
        NVGEN_ATTEMPT(__VA_ARGS__)                                                                 \
        if (!nvgen_state.nvgen_call.nvgen_opened)                                                  \
            NVGEN_GUARD_ASK(RESUME, NVGEN_NULL, 0);                                                \
        token = nvgen_state.nvgen_token;                                                           \
    }

#define NVGEN_EVALUATE_SPANS(token, level, ends, site, ...)                                        \
    NVGEN_EVALUATE(token, level, ends, site, nvgen_outcome.nvgen_when = 0;                         \
                   nvgen_outcome.nvgen_begins = nvgen_on & NVGEN_SPAN_ON;                          \
                   nvgen_outcome.nvgen_exceptions = NVGEN_EXCEPTIONS; __VA_ARGS__)

#ifndef __cplusplus

struct nvgen_spans_guard {
    nvgen_word nvgen_token;
    struct nvgen_guard_call *nvgen_state;
    struct nvgen_outcome *nvgen_outcome;
};

NVGEN_HELPER void nvgen_spans_end(const struct nvgen_spans_guard *nvgen_spans)
{
    if (NVGEN_RARELY(nvgen_spans->nvgen_token) &&
        nvgen_guard_ask(nvgen_spans->nvgen_state, NVGEN_ASK_AFTER, "", 0))
        nvgen_guard_ask(nvgen_spans->nvgen_state, NVGEN_ASK_FINISH, nvgen_spans->nvgen_outcome, 0);
}

/* Declarations alone, since in C89 none may follow a statement. */
#define NVGEN_BODY_WITH(...)                                                                       \
    NVGEN_HOLD(nvgen_body __attribute__((__unused__)), __extension__({                             \
                   struct nvgen_guard_call nvgen_state;                                            \
                   nvgen_word nvgen_token = 0;                                                     \
                   NVGEN_EVALUATE(nvgen_token, __VA_ARGS__) nvgen_token;                           \
               }))
#define NVGEN_BODY_WITH_SPANS(later, ...)                                                          \
    struct nvgen_guard_call nvgen_state;                                                           \
    struct nvgen_outcome nvgen_outcome;                                                            \
    __extension__ struct nvgen_spans_guard nvgen_spans                                             \
        __attribute__((__cleanup__(nvgen_spans_end))) = {0, &nvgen_state, &nvgen_outcome};         \
    int nvgen_evaluated __attribute__((__unused__)) = __extension__({                              \
        NVGEN_EVALUATE_SPANS(nvgen_spans.nvgen_token, __VA_ARGS__)                                 \
        0;                                                                                         \
    });

#else

struct nvgen_nothing_later {
    NVGEN_HELPER void operator()() const {}
};

template <class nvgen_function> struct nvgen_spans_guard {
    nvgen_word nvgen_token;
    struct nvgen_guard_call *nvgen_state;
    struct nvgen_outcome *nvgen_outcome;
    const nvgen_function *nvgen_later;

    NVGEN_HELPER void nvgen_finish()
    {
        nvgen_word nvgen_thrown = NVGEN_EXCEPTIONS > nvgen_outcome->nvgen_exceptions;
        if (!nvgen_guard_ask(nvgen_state, NVGEN_ASK_AFTER, "", nvgen_thrown))
            return;
        int nvgen_evaluated = 0;
        if (__is_empty(nvgen_function))
            nvgen_evaluated = 1;
        else
            NVGEN_UNCANCELLED((*nvgen_later)(); nvgen_evaluated = 1;)
        nvgen_outcome->nvgen_when &= nvgen_evaluated;
        nvgen_guard_ask(nvgen_state, NVGEN_ASK_FINISH, nvgen_outcome, 0);
    }

    NVGEN_HELPER NVGEN_CONSTEXPR ~nvgen_spans_guard()
    {
        if (NVGEN_RARELY(nvgen_token))
            nvgen_finish();
    }
};

#define NVGEN_BODY_WITH(...)                                                                       \
    NVGEN_HOLD(nvgen_body, 0)                                                                      \
    {                                                                                              \
        struct nvgen_guard_call nvgen_state;                                                       \
        NVGEN_EVALUATE(nvgen_body.nvgen_token, __VA_ARGS__)                                        \
    }
#define NVGEN_NOTHING_LATER nvgen_nothing_later nvgen_later;
#define NVGEN_LATER(...) auto nvgen_later = __VA_ARGS__;
#define NVGEN_BODY_WITH_SPANS(later, ...)                                                          \
    struct nvgen_guard_call nvgen_state;                                                           \
    struct nvgen_outcome nvgen_outcome;                                                            \
    later nvgen_spans_guard<__typeof__(nvgen_later)> nvgen_spans = {0, &nvgen_state,               \
                                                                    &nvgen_outcome, &nvgen_later}; \
    NVGEN_EVALUATE_SPANS(nvgen_spans.nvgen_token, __VA_ARGS__)

/* Where the type depends on a template's arguments. What is no scalar is left out. */
#define NVGEN_SET_FOR(type, sort, field)                                                           \
    NVGEN_HELPER void nvgen_set(nvgen_value &nvgen_place, type nvgen_given)                        \
    {                                                                                              \
        nvgen_place.nvgen_bits = NVGEN_##sort##_BITS(nvgen_given);                                 \
        nvgen_place.nvgen_type = NVGEN_FIELD_##field;                                              \
    }
NVGEN_SET_FOR(float, FLOATING, FLOAT)
NVGEN_SET_FOR(double, FLOATING, DOUBLE)
NVGEN_SET_FOR(long double, FLOATING, DOUBLE)
NVGEN_SET_FOR(const char *, ADDRESS, TEXT)
template <class nvgen_any>
NVGEN_SET_FOR(nvgen_any *, ADDRESS, ADDRESS)

template <bool>
struct nvgen_if_integer {
    template <class nvgen_any>
    static NVGEN_HELPER void nvgen_set(nvgen_value &nvgen_place, const nvgen_any &)
    {
        nvgen_place.nvgen_bits = 0;
        nvgen_place.nvgen_type = NVGEN_NO_FIELD;
    }
};

template <> struct nvgen_if_integer<true> {
    template <class nvgen_any>
    static NVGEN_HELPER void nvgen_set(nvgen_value &nvgen_place, nvgen_any nvgen_given)
    {
        nvgen_place.nvgen_bits = (nvgen_word)nvgen_given;
        nvgen_place.nvgen_type =
            (sizeof(nvgen_any) > 4 ? NVGEN_FIELD_INT64 : NVGEN_FIELD_INT32) +
            (!__is_enum(nvgen_any) && (nvgen_any)(__is_enum(nvgen_any) ? 0 : -1) > (nvgen_any)0);
    }
};

template <class nvgen_any> struct nvgen_is_integer {
    enum { nvgen_yes = __is_enum(nvgen_any) };
};
template <class nvgen_any>
struct nvgen_is_integer<volatile nvgen_any> : nvgen_is_integer<nvgen_any> {
};
#define NVGEN_IS_INTEGER(type)                                                                     \
    template <> struct nvgen_is_integer<type> {                                                    \
        enum { nvgen_yes = 1 };                                                                    \
    };
#define NVGEN_ARE_INTEGERS(type) NVGEN_IS_INTEGER(signed type) NVGEN_IS_INTEGER(unsigned type)
NVGEN_IS_INTEGER(bool)
NVGEN_IS_INTEGER(char)
NVGEN_IS_INTEGER(wchar_t)
NVGEN_ARE_INTEGERS(char)
NVGEN_ARE_INTEGERS(short)
NVGEN_ARE_INTEGERS(int)
NVGEN_ARE_INTEGERS(long)
NVGEN_ARE_INTEGERS(long long)
#if __cplusplus >= 201103L
NVGEN_IS_INTEGER(char16_t)
NVGEN_IS_INTEGER(char32_t)
#endif

template <class nvgen_any>
NVGEN_HELPER void nvgen_set(nvgen_value &nvgen_place, const nvgen_any &nvgen_given)
{
    nvgen_if_integer<nvgen_is_integer<nvgen_any>::nvgen_yes>::nvgen_set(nvgen_place, nvgen_given);
}

/* A field that was asked for by name may also be a string: a class with npos, whose data are chars.
 * The result's type says whether the field has a value. */
template <bool> struct nvgen_has_value {
};
template <int> struct nvgen_of_size;
char nvgen_takes_text(const char *);
#pragma push_macro("data")
#undef data
#pragma push_macro("npos")
#undef npos
template <class nvgen_any>
char nvgen_string_test(const nvgen_any *,
                       nvgen_of_size<sizeof(nvgen_takes_text(((const nvgen_any *)0)->data())) +
                                     sizeof(nvgen_any::npos)> *);
#pragma pop_macro("data")
#pragma pop_macro("npos")
template <class nvgen_any> long nvgen_string_test(...);

template <class nvgen_any, bool = sizeof(nvgen_string_test<nvgen_any>(0, 0)) == 1>
struct nvgen_field_of {
    typedef nvgen_has_value<nvgen_is_integer<nvgen_any>::nvgen_yes != 0> nvgen_result;
    static NVGEN_HELPER void nvgen_fill(nvgen_value &nvgen_place, const nvgen_any &nvgen_given)
    {
        nvgen_set(nvgen_place, nvgen_given);
    }
};

template <class nvgen_any> struct nvgen_field_of<nvgen_any, true> {
    typedef nvgen_has_value<true> nvgen_result;
    static NVGEN_INLINE NVGEN_UNHOOKED void nvgen_fill(nvgen_value &nvgen_place,
                                                       const nvgen_any &nvgen_given)
    {
        nvgen_set(nvgen_place, nvgen_string(nvgen_given));
    }
};

template <class nvgen_any>
NVGEN_INLINE NVGEN_UNHOOKED typename nvgen_field_of<nvgen_any>::nvgen_result
nvgen_set_field(nvgen_value &nvgen_place, const nvgen_any &nvgen_given, long)
{
    nvgen_field_of<nvgen_any>::nvgen_fill(nvgen_place, nvgen_given);
    return typename nvgen_field_of<nvgen_any>::nvgen_result();
}

#define NVGEN_SET_FIELD_FOR(type, value)                                                           \
    NVGEN_HELPER nvgen_has_value<true> nvgen_set_field(                                            \
        nvgen_value &nvgen_place, type nvgen_given, long nvgen_most __attribute__((__unused__)))   \
    {                                                                                              \
        nvgen_set(nvgen_place, value);                                                             \
        return nvgen_has_value<true>();                                                            \
    }
NVGEN_SET_FIELD_FOR(float, nvgen_given)
NVGEN_SET_FIELD_FOR(double, nvgen_given)
NVGEN_SET_FIELD_FOR(long double, nvgen_given)
NVGEN_SET_FIELD_FOR(const char *, nvgen_text(nvgen_given, nvgen_most))
template <class nvgen_any>
NVGEN_SET_FIELD_FOR(nvgen_any *, nvgen_given)

/* An array has turned into a pointer by the time that nvgen_set_field gets it. So its size is found
 * apart, as that of this function's result. */
template <class nvgen_any>
char (&nvgen_longest(const nvgen_any &))[NVGEN_LONGEST_TEXT];
template <__SIZE_TYPE__ nvgen_size> char (&nvgen_longest(const char (&)[nvgen_size]))[nvgen_size];
#define NVGEN_SET_FIELD(place, value) nvgen_set_field(place, value, sizeof(nvgen_longest(value)))

NVGEN_HELPER void nvgen_must_show(nvgen_value &, nvgen_has_value<true>) {}

NVGEN_HELPER __attribute__((
    __deprecated__("a field of show= is no number, enum, pointer or text in this instantiation, "
                   "and shows as '?'; compute one, as in n(x.size())"))) void
nvgen_must_show(nvgen_value &nvgen_place, nvgen_has_value<false>)
{
    nvgen_set(nvgen_place, "?");
}

/* From "... [with nvgen_any = float]". */
template <class nvgen_any> NVGEN_HELPER const char *nvgen_type_name()
{
    const char *nvgen_name = __builtin_strchr(__PRETTY_FUNCTION__, '=') + 1;
    nvgen_name += *nvgen_name == ' ';
    return nvgen_text(nvgen_name, (long)__builtin_strlen(nvgen_name) - 1);
}

/* For `args=*`: a pointer may be to a buffer with no end. */
NVGEN_HELPER void nvgen_never_text(nvgen_value &nvgen_place)
{
    if (nvgen_place.nvgen_type == NVGEN_FIELD_TEXT)
        nvgen_place.nvgen_type = NVGEN_FIELD_ADDRESS;
}
}
#endif
#endif
#endif
