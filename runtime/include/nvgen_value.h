/* The values that expressions give, and what evaluates them safely. It is not for hand-written
 * code. A standalone library's support header holds a copy of this file. */
#ifndef NVGEN_VALUE_H
#define NVGEN_VALUE_H

#include "nvgen_base.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NVGEN_FIELD_INT32,
    NVGEN_FIELD_UINT32,
    NVGEN_FIELD_INT64,
    NVGEN_FIELD_UINT64,
    NVGEN_FIELD_FLOAT,
    NVGEN_FIELD_DOUBLE,
    NVGEN_FIELD_ADDRESS,
    NVGEN_FIELD_TEXT,
    NVGEN_NO_FIELD = 15 /* in a template, a value of any other type */
};

/* Added to the type of a field that goes into the range's name, and not into its payload. */
enum { NVGEN_SHOWN = 16 };

enum { NVGEN_MOST_FIELDS = 32, NVGEN_LONGEST_TEXT = 256, NVGEN_LONGEST_NAME = 2047 };

/* A field, as the runtime describes it to a back end. */
struct nvgen_enumerator {
    const char *NVGEN_MEMBER(name); /* null ends the list */
    nvgen_word NVGEN_MEMBER(value);
};

struct nvgen_field {
    const char *NVGEN_MEMBER(name); /* null ends the list */
    int NVGEN_MEMBER(type);
    const struct nvgen_enumerator *NVGEN_MEMBER(enumerators);
};

/* What an expression gave. A template's have other types in each instantiation. */
struct nvgen_value {
    nvgen_word nvgen_bits, nvgen_type;
};

#define NVGEN_INTEGER_BITS(value) (nvgen_word)(value)
#define NVGEN_FLOATING_BITS(value) nvgen_real_bits((double)(value))
#define NVGEN_ADDRESS_BITS(value) (nvgen_word)(__UINTPTR_TYPE__)(value)
#define NVGEN_SET(place, sort, type, value)                                                        \
    (place).nvgen_bits = NVGEN_##sort##_BITS(value), (place).nvgen_type = NVGEN_FIELD_##type
#define NVGEN_LONG(value) ((long)(value))

/* An expression's calls must not make a cancellation point of a function that is none. */
NVGEN_PUBLIC int nvgen_set_cancel_state(int, int *) __asm__("pthread_setcancelstate");
#define NVGEN_HOLD_CANCEL()                                                                        \
    int nvgen_cancel_state = 0;                                                                    \
    nvgen_set_cancel_state(1, &nvgen_cancel_state)
#define NVGEN_ALLOW_CANCEL() nvgen_set_cancel_state(nvgen_cancel_state, &nvgen_cancel_state)

/* A support header has its own, and this is then a macro for that one's name. */
#ifndef nvgen_text
NVGEN_PUBLIC const char *nvgen_text(const void *nvgen_bytes, long nvgen_length);
#endif

NVGEN_HELPER __INT64_TYPE__ nvgen_power_above(__INT64_TYPE__ nvgen_value)
{
    if (nvgen_value <= 1 || nvgen_value >> 62)
        return nvgen_value;
    return (__INT64_TYPE__)1 << (64 - __builtin_clzll((nvgen_word)nvgen_value - 1));
}
#define nvgen_bucket(...) nvgen_power_above((__INT64_TYPE__)(__VA_ARGS__))

NVGEN_HELPER nvgen_word nvgen_real_bits(double nvgen_value)
{
    nvgen_word nvgen_bits;
    __builtin_memcpy(&nvgen_bits, &nvgen_value, sizeof nvgen_bits);
    return nvgen_bits;
}

#ifdef __cplusplus
}

#ifdef __cpp_exceptions
extern "C" NVGEN_PUBLIC __attribute__((__nothrow__)) int
nvgen_uncaught_exceptions() __asm__("_ZSt19uncaught_exceptionsv");
extern "C" NVGEN_PUBLIC __attribute__((__noreturn__)) void nvgen_rethrow() __asm__("__cxa_rethrow");

/* Notes the count of uncaught exceptions while the stack unwinds through it. */
struct nvgen_attempt {
    int *nvgen_count;
    NVGEN_HELPER NVGEN_CONSTEXPR ~nvgen_attempt()
    {
        if (nvgen_count)
            *nvgen_count = nvgen_uncaught_exceptions();
    }
};

/* An expression that throws costs its fields or its span, and no more. But catch (...) also meets
 * the unwinding of pthread_exit, which must go on. That is no C++ exception, so catching it does
 * not lower their count. */
#define NVGEN_TRY                                                                                  \
    {                                                                                              \
        int nvgen_uncaught = 0;                                                                    \
        try {                                                                                      \
            nvgen_attempt nvgen_trying = {&nvgen_uncaught};
#define NVGEN_CATCH                                                                                \
    nvgen_trying.nvgen_count = NVGEN_NULL;                                                         \
    }                                                                                              \
    catch (...)                                                                                    \
    {                                                                                              \
        if (nvgen_uncaught == nvgen_uncaught_exceptions())                                         \
            nvgen_rethrow();                                                                       \
    }                                                                                              \
    }
#endif

#pragma push_macro("data")
#undef data
#pragma push_macro("size")
#undef size
extern "C++" template <class nvgen_any>
NVGEN_INLINE NVGEN_UNHOOKED const char *nvgen_string(const nvgen_any &nvgen_given)
{
    return nvgen_text(nvgen_given.data(), (long)nvgen_given.size());
}
#pragma pop_macro("data")
#pragma pop_macro("size")
#endif

#ifndef NVGEN_TRY
#define NVGEN_TRY {
#define NVGEN_CATCH }
#endif
#endif
