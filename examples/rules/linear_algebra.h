/* What blas_calls.h and lapack_calls.h share: how a routine is declared, and how its sizes are
 * read.
 *
 * A declaration goes only as far as the sizes, and ends in "...". So the thunk forwards each call
 * untouched, whatever its integers' width, its hidden string lengths and its way with a complex
 * result. Fortran passes a size by address, and C in a register or stack slot of 64 bits. */
#ifndef NVGEN_LINEAR_ALGEBRA_H
#define NVGEN_LINEAR_ALGEBRA_H

#include "helpers.h"

/* The arguments before the sizes, by their number. */
#define AFTER_0(T)
#define AFTER_1(T) T,
#define AFTER_2(T) T, T,
#define AFTER_3(T) T, T, T,
#define AFTER_4(T) T, T, T, T,

#define N(T) T n
#define N_K(T) T n, T k
#define N_KD(T) T n, T kd
#define N_NRHS(T) T n, T nrhs
#define N_KL_KU(T) T n, T kl, T ku
#define M_N(T) T m, T n
#define M_N_K(T) T m, T n, T k
#define M_N_NRHS(T) T m, T n, T nrhs
#define M_N_KL_KU(T) T m, T n, T kl, T ku
#define NO_SIZES(T) T

#define FORTRAN(name, skipped, sizes)                                                              \
    name(AFTER_##skipped(const void *) sizes(const void *), ...) __asm__(#name "_")
#define IN_C(name, skipped, sizes) name(AFTER_##skipped(long long) sizes(long long), ...)
#define WITH_LAYOUT(name, skipped, sizes)                                                          \
    name(long long, AFTER_##skipped(long long) sizes(long long), ...)

/* A routine in its real, its complex, or all four precisions. */
#define SD(declare, stem, ...) declare(s##stem, __VA_ARGS__), declare(d##stem, __VA_ARGS__)
#define CZ(declare, stem, ...) declare(c##stem, __VA_ARGS__), declare(z##stem, __VA_ARGS__)
#define SDCZ(...) SD(__VA_ARGS__), CZ(__VA_ARGS__)

/* A size as a number. */
#define VALUE(size) NVGEN_VALUE_LIKE(size, size)
#define NVGEN_VALUE_LIKE(size, given)                                                              \
    nvgen_read_size(nvgen_is_wide(), NVGEN_BY_ADDRESS(size), (long long)(given))

/* A size for a name: as it is for the first 32 shapes that a routine gets, and then as the powers
 * of two around it, such as 257..512. Sizes that repeat stay exact, and the names stay few. The
 * text needs no copy, since the generated code opens the range in the block that holds the literal.
 */
#define SHOWN(size, ...) NVGEN_SHOWN_OF(size, __VA_ARGS__, 0, 0, 0)
#define NVGEN_SHOWN_OF(size, a, b, c, ...)                                                         \
    nvgen_size_text(__extension__(char[NVGEN_SIZE_ROOM]){0}, VALUE(size),                          \
                    nvgen_is_exact(__extension__ __func__, NVGEN_VALUE_LIKE(size, a),              \
                                   NVGEN_VALUE_LIKE(size, b), NVGEN_VALUE_LIKE(size, c)))
enum { NVGEN_SIZE_ROOM = 48 };

/* Such a function gives one answer for the same arguments throughout a call's expressions. So the
 * compiler may ask it once for all the fields. */
#define NVGEN_ONCE_A_CALL NVGEN_OUT_OF_LINE __attribute__((__const__))

#define NVGEN_BY_ADDRESS(size) __builtin_types_compatible_p(__typeof__(size), const void *)

/* The runtime's, under a name of its own: nvgen_call.h may or may not come first. */
extern int nvgen_goes_to(const char *const *globs) __asm__("nvgen_callee_is");

NVGEN_ONCE_A_CALL int nvgen_is_wide(void)
{
    static const char *const globs[] = {"*64",
                                        "*64_",
                                        "lib*blas64*:*",
                                        "lib*blas[op]64*:*",
                                        "libblis64*:*",
                                        "lib*lapack64*:*",
                                        "liblapacke64*:*",
                                        "lib*ilp64*:*",
                                        0};
    return nvgen_goes_to(globs);
}

NVGEN_ONCE_A_CALL long long nvgen_read_size(int wide, int by_address, long long given)
{
    if (!by_address || !given)
        return wide ? given : (int)given;
    return nvgen_integer_at((const void *)given, wide ? sizeof(long long) : sizeof(int));
}

/* The place that holds the value, or that it has now taken; -1 if all belong to others. */
NVGEN_OUT_OF_LINE int nvgen_place_among(unsigned long long *places, unsigned count,
                                        unsigned long long value)
{
    unsigned first = (unsigned)(value * 0x9E3779B97F4A7C15ULL >> 40);
    for (unsigned i = 0; i < count; i++) {
        unsigned at = (first + i) & (count - 1);
        unsigned long long held = __atomic_load_n(&places[at], __ATOMIC_RELAXED);
        if ((!held && __atomic_compare_exchange_n(&places[at], &held, value, 0, __ATOMIC_RELAXED,
                                                  __ATOMIC_RELAXED)) ||
            held == value)
            return (int)at;
    }
    return -1;
}

NVGEN_OUT_OF_LINE char *nvgen_digits_before(char *at, unsigned long long number)
{
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    return at;
}

/* Sizes up to 2 are shown as they are in any case, so a shape with no others takes no place. */
NVGEN_ONCE_A_CALL int nvgen_is_exact(const char *routine, long long a, long long b, long long c)
{
    enum { ROUTINES = 1024, SHAPES = 32 };
    static unsigned long long routines[ROUTINES], shapes[ROUTINES][SHAPES];
    if (a <= 2 && b <= 2 && c <= 2)
        return 1;
    int row = nvgen_place_among(routines, ROUTINES, (unsigned long long)routine);
    long long all[] = {a, b, c};
    unsigned long long shape = 1;
    for (int i = 0; i < 3; i++)
        shape = shape * 0xD6E8FEB86659FD93ULL + (unsigned long long)all[i];
    return row >= 0 && nvgen_place_among(shapes[row], SHAPES, shape) >= 0;
}

NVGEN_OUT_OF_LINE const char *nvgen_size_text(char *room, long long size, int is_exact)
{
    unsigned long long magnitude = size < 0 ? -(unsigned long long)size : (unsigned long long)size;
    char *at = room + NVGEN_SIZE_ROOM - 1;
    if (size > 2 && !is_exact) {
        unsigned long long below = 1ULL << (63 - __builtin_clzll(magnitude - 1));
        at = nvgen_digits_before(at, 2 * below);
        *--at = '.';
        *--at = '.';
        magnitude = below + 1;
    }
    at = nvgen_digits_before(at, magnitude);
    if (size < 0)
        *--at = '-';
    return at;
}

#endif
