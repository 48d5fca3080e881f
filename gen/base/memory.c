/* Each thread cuts its allocations from large blocks, one after the other. To AddressSanitizer a
 * block is one object, within which it would see no overrun. So in a sanitized build a block starts
 * poisoned, each allocation unpoisons exactly its own bytes, and a gap lies between any two. */
#include "base/memory.h"

#include "base/diagnostics.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
enum { GAP = 32 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { BLOCK_SIZE = 256 * 1024, ALIGNMENT = 16, FIRST_CAPACITY = 4 };
enum { SMALL_BLOCKS = 4, HUGE_PAGE = 2 << 20, LARGE_BLOCK_SIZE = 9 * HUGE_PAGE };

static void *new_block(size_t size)
{
    static _Thread_local void *blocks; /* a chain, so that leak checkers see every block as held */
    void **block = size < SIZE_MAX - ALIGNMENT ? calloc(1, size + ALIGNMENT) : NULL;
    if (!block)
        exit_out_of_memory();
    *block = blocks;
    blocks = block;
    return (char *)block + ALIGNMENT;
}

void *allocate(size_t size)
{
    static _Thread_local char *next;
    static _Thread_local size_t left, blocks;
    if (size > BLOCK_SIZE / 4)
        return new_block(size);
    size_t room = (GAP + size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!next || room > left) {
        /* Faults on small pages would take a third of the time of planning a library. */
        left = blocks++ < SMALL_BLOCKS ? BLOCK_SIZE : LARGE_BLOCK_SIZE;
        next = new_block(left);
        ASAN_POISON_MEMORY_REGION(next, left);
        size_t to_huge_page = -(uintptr_t)next % HUGE_PAGE;
        if (left == LARGE_BLOCK_SIZE) {
            next += to_huge_page;
            left -= HUGE_PAGE;
            madvise(next, left, MADV_HUGEPAGE);
        }
    }
    char *bytes = next + GAP;
    next += room;
    left -= room;
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return bytes;
}

void *list_reserve(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (items && count + 1 < *capacity)
        return items;
    *capacity = count < FIRST_CAPACITY - 1 ? FIRST_CAPACITY : 2 * (count + 1);
    void *larger = allocate(*capacity * item_size);
    return items ? memcpy(larger, items, count * item_size) : larger;
}

void push_all(strings *list, strings more)
{
    each (item, more)
        push(list, *item);
}

bool contains(strings list, const char *text)
{
    each (item, list)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

strings strings_from(const char *const *null_ended)
{
    strings list = {0};
    for (; *null_ended; null_ended++)
        push(&list, *null_ended);
    return list;
}
