/* What the expressions of several shipped rules share. In all of them, -1 is a size that is not
 * known. */
#ifndef NVGEN_RULES_HELPERS_H
#define NVGEN_RULES_HELPERS_H

#define NVGEN_OUT_OF_LINE                                                                          \
    static __attribute__((__noinline__, __unused__, __no_instrument_function__))

/* Defines nvgen_NAME, a pointer to that function of the library. It leads to the function's
 * wrapper, which makes no range for an expression and finds a library that comes late. If there is
 * no such wrapper it may be null, and the object still loads into a process without the library. */
#define NVGEN_MAY_CALL(name)                                                                       \
    __asm__(".weakref nvgen_weak_" #name ", " #name);                                              \
    extern __typeof__(name) nvgen_weak_##name __asm__("nvgen_weak_" #name);                        \
    static __typeof__(name) *const volatile nvgen_##name __attribute__((__unused__)) =             \
        nvgen_weak_##name

/* The product of an array's integers, or of its elements' members n. */
#define PRODUCT(count, array) nvgen_product(count, array, sizeof *(array), sizeof *(array))
#define PRODUCT_OF_N(count, array) nvgen_product(count, array, sizeof *(array), sizeof(array)->n)

/* A call that gets only a plan or a descriptor shows the sizes that were noted when that was made:
 * asking the library would be one more call that can fail. NOTE is true, to stand in a `when=`. */
#define NOTE(handle, which, size) nvgen_note((unsigned long long)(handle), NVGEN_NOTE_##which, size)
#define NOTED(handle, which) nvgen_noted((unsigned long long)(handle), NVGEN_NOTE_##which)
enum { NVGEN_NOTE_POINTS, NVGEN_NOTE_BATCH, NVGEN_NOTE_ROWS, NVGEN_NOTE_COLS, NVGEN_NOTE_NNZ };

NVGEN_OUT_OF_LINE long long nvgen_integer_at(const void *address, unsigned long width)
{
    long long wide;
    if (width == sizeof(int))
        return *(const int *)address;
    __builtin_memcpy(&wide, address, sizeof wide);
    return wide;
}

NVGEN_OUT_OF_LINE long long nvgen_times(long long a, long long b)
{
    long long product;
    return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) ? -1 : product;
}

NVGEN_OUT_OF_LINE long long nvgen_product(int count, const void *array, unsigned long stride,
                                          unsigned long width)
{
    enum { MOST_DIMENSIONS = 64 };
    long long product = count < 0 || count > MOST_DIMENSIONS || (count && !array) ? -1 : 1;
    for (int i = 0; i < count && product > 0; i++)
        product = nvgen_times(product, nvgen_integer_at((const char *)array + i * stride, width));
    return product;
}

/* A note is one word, so threads need no lock: a part of its key's hash, above the size plus one.
 */
enum { NVGEN_SIZE_BITS = 42 };

/* The key's own place among four, or else a free one, or else another's. */
NVGEN_OUT_OF_LINE unsigned long long *nvgen_note_place(unsigned long long handle, int which,
                                                       unsigned long long *tag)
{
    enum { PLACES = 1 << 16, WAYS = 4 };
    static unsigned long long notes[PLACES + WAYS];
    unsigned long long hash =
        (handle + (unsigned long long)which * 0x2545F4914F6CDD1DULL) * 0x9E3779B97F4A7C15ULL;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ULL;
    unsigned long long *first = &notes[(hash >> 24) % PLACES];
    *tag = hash >> NVGEN_SIZE_BITS;
    for (int i = 0; i < WAYS; i++) {
        unsigned long long held = __atomic_load_n(&first[i], __ATOMIC_RELAXED);
        if (!held || held >> NVGEN_SIZE_BITS == *tag)
            return &first[i];
    }
    return &first[*tag % WAYS];
}

NVGEN_OUT_OF_LINE int nvgen_note(unsigned long long handle, int which, long long size)
{
    unsigned long long tag, kept = (unsigned long long)size + 1,
                            *place = nvgen_note_place(handle, which, &tag);
    __atomic_store_n(place, tag << NVGEN_SIZE_BITS | (kept >> NVGEN_SIZE_BITS ? 0 : kept),
                     __ATOMIC_RELAXED);
    return 1;
}

NVGEN_OUT_OF_LINE long long nvgen_noted(unsigned long long handle, int which)
{
    unsigned long long tag,
        held = __atomic_load_n(nvgen_note_place(handle, which, &tag), __ATOMIC_RELAXED);
    return held >> NVGEN_SIZE_BITS == tag ? (long long)(held & ((1ULL << NVGEN_SIZE_BITS) - 1)) - 1
                                          : -1;
}

#endif
