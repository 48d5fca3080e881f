/* Places whose names differ, in C and C++, though their code is alike. */
#include <nvgen.h>

#define ON NVGEN_LEVEL_API

static char buffer[2];

static inline __attribute__((always_inline)) void inlined(const char *name)
{
    NVGEN_SCOPE("Cell", ON, name);
}

static __attribute__((noinline)) void varying(const char *lib, const char *name)
{
    NVGEN_SCOPE(lib, ON, name);
}

static __attribute__((noinline)) void from_buffer(void)
{
    NVGEN_SCOPE("Cell", ON, buffer);
}

static __attribute__((noinline)) void branches(int which)
{
    if (which) {
        NVGEN_SCOPE("Cell", ON, "then");
    } else {
        NVGEN_SCOPE("Cell", ON, "else");
    }
}

static __attribute__((noinline)) void chosen(int which)
{
    NVGEN_SCOPE("Cell", ON, which ? "yes" : "no");
}

static __attribute__((noinline)) void twin_a(void)
{
    NVGEN_SCOPE("Cell", ON, "twin_a");
}

static __attribute__((noinline)) void twin_b(void)
{
    NVGEN_SCOPE("Cell", ON, "twin_b");
}

static void scopes(int round)
{
    varying("Cell", round ? "odd" : "even");
    varying(round ? "Other" : "Cell", "even");
    buffer[0] = (char)('0' + round);
    from_buffer();
    branches(round);
    chosen(round);
    inlined("one");
    inlined("two");
    twin_a();
    twin_b();
}
