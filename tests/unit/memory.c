/* The arena: what it hands out is zeroed, aligned and apart, and ASan sees where that ends. */
#include "base/memory.h"

#include "check.h"

#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

static void check_allocation(size_t size)
{
    char *bytes = allocate(size), *neighbour = allocate(1);
    size_t zeroes = 0;
    for (size_t i = 0; i < size; i++)
        zeroes += !bytes[i];
    CHECK_NUMBER(zeroes, size);
    CHECK_NUMBER((uintptr_t)bytes % 16, 0);
    memset(bytes, 1, size);
    CHECK_NUMBER(*neighbour, 0);
#ifdef HAS_ADDRESS_SANITIZER
    CHECK(__asan_address_is_poisoned(bytes + size));
    CHECK(__asan_address_is_poisoned(neighbour - 1));
#endif
}

int main(void)
{
    static const size_t sizes[] = {0, 1, 15, 16, 17, 4096, 65536, 65537};
    for (int round = 0; round < 40; round++) /* enough to reach the large blocks */
        EACH_ROW (size, sizes)
            check_allocation(*size);
    return check_status();
}
