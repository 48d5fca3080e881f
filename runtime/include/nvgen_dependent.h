/* Sets the values of a guard's expressions whose types depend on a template's arguments, so that
 * the generator cannot know them. It is C++98, and part of nvgen_guard_call.h
 * and of a standalone library's support header. */
#ifndef NVGEN_DEPENDENT_H
#define NVGEN_DEPENDENT_H

#include "nvgen_value.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

/* nvgen_set takes any value, and leaves out what is no scalar. */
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

#endif
