/* What the assembly must know about an x86-64 processor. */
#ifdef __x86_64__
#include <cpuid.h>

/* The bytes in a mask register; 0 without AVX-512. */
unsigned char nvgen_mask_bytes;

/* The bytes in a vector register: 32 with AVX, 64 with AVX-512, and otherwise 0. */
unsigned char nvgen_vector_bytes;

/* xgetbv's argument: 1 gives the register sets that are in use, and 0 all that are enabled. It is 1
 * only with AVX. */
unsigned nvgen_state_query;

__attribute__((constructor(101))) static void read_processor(void)
{
    enum {
        FEATURE_LEAF = 7,
        STATE_LEAF = 0xD,
        HAS_IN_USE = 1 << 2,
        AVX_STATE = 4,
        AVX512_STATE = 0xE0
    };
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if (!(a & AVX_STATE))
        return;
    nvgen_vector_bytes = (a & AVX512_STATE) == AVX512_STATE ? 64 : 32;
    if (nvgen_vector_bytes == 64 && __get_cpuid_count(FEATURE_LEAF, 0, &a, &b, &c, &d))
        nvgen_mask_bytes = b & bit_AVX512BW ? 8 : 2;
    nvgen_state_query = __get_cpuid_count(STATE_LEAF, 1, &a, &b, &c, &d) && (a & HAS_IN_USE);
}
#endif
