/* Keeps values in zmm16 to zmm31 and the masks while a range begins and ends. Only the functions'
 * attribute says that those registers exist. */
// nvgen: file name=Wide
#include <nvgen.h>
#include <stdio.h>

#ifdef __x86_64__

#define AVX512 __attribute__((target("avx512f"), noinline))
#define FOUR(F, a, b, c, d) F(a) F(b) F(c) F(d)
#define VECTORS(F)                                                                                 \
    FOUR(F, 16, 17, 18, 19) FOUR(F, 20, 21, 22, 23) FOUR(F, 24, 25, 26, 27) FOUR(F, 28, 29, 30, 31)
#define MASKS(F) FOUR(F, 0, 1, 2, 3) FOUR(F, 4, 5, 6, 7)

typedef int vector __attribute__((vector_size(64)));

/* The compiler must then either leave each value where it is, or save it. */
#define SET_VECTOR(n)                                                                              \
    vector vector##n;                                                                              \
    {                                                                                              \
        register vector held __asm__("zmm" #n) = (vector){0} + (seed + n);                         \
        __asm__ volatile("" : "+v"(held));                                                         \
        vector##n = held;                                                                          \
    }
#define SET_MASK(n)                                                                                \
    unsigned short mask##n;                                                                        \
    {                                                                                              \
        register unsigned short held __asm__("k" #n) = (unsigned short)(seed + n);                 \
        __asm__ volatile("" : "+k"(held));                                                         \
        mask##n = held;                                                                            \
    }
#define CHECK_VECTOR(n)                                                                            \
    {                                                                                              \
        register vector held __asm__("zmm" #n) = vector##n;                                        \
        __asm__ volatile("" : "+v"(held));                                                         \
        lost += (held[0] != seed + n) | (held[15] != seed + n);                                    \
    }
#define CHECK_MASK(n)                                                                              \
    {                                                                                              \
        register unsigned short held __asm__("k" #n) = mask##n;                                    \
        __asm__ volatile("" : "+k"(held));                                                         \
        lost += held != seed + n;                                                                  \
    }

#define AROUND(range)                                                                              \
    int lost = 0;                                                                                  \
    VECTORS(SET_VECTOR) MASKS(SET_MASK) range;                                                     \
    VECTORS(CHECK_VECTOR) MASKS(CHECK_MASK) return lost

// nvgen: scoped
static inline __attribute__((always_inline)) void guard(void) {}

// nvgen: args=seed
static inline __attribute__((always_inline)) void guard_args(int seed) {}

AVX512 int around_guard(int seed)
{
    AROUND(guard());
}

AVX512 int around_guard_args(int seed)
{
    AROUND(guard_args(seed));
}

AVX512 int around_scope(int seed)
{
    AROUND({ NVGEN_SCOPE("Wide", NVGEN_LEVEL_API, "scope"); });
}

/* Shows that the test can fail: the compiler is not told what this does. */
AVX512 int around_silent_change(int seed)
{
    AROUND(__asm__ volatile("vpxord %%zmm20, %%zmm20, %%zmm20\n\tkxorw %%k3, %%k3, %%k3" : :));
}

int main(void)
{
    for (int seed = 100; seed <= 200; seed += 100) {
        printf("%d ", around_guard(seed));
        printf("%d ", around_guard_args(seed));
        printf("%d ", around_scope(seed));
    }
    printf("%d\n", around_silent_change(300));
    return 0;
}

#endif
