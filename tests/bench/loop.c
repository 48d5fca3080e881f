/* loop FUNCTION COUNT...: calls one of the library's functions that many times, for each COUNT. */
#include "work.h"

#include <stdlib.h>
#include <string.h>

#define LOOP(name, call)                                                                           \
    if (strcmp(function, name) == 0)                                                               \
        for (long i = 0; i < count; i++)                                                           \
    call

/* The benchmark has callgrind write its counts whenever this returns. */
__attribute__((noinline)) void run_loop(const char *function, long count)
{
    LOOP("one", work_one(i));
    LOOP("five", work_five(i, 2, 3, 4, 5));
    LOOP("big", work_big(i));
    LOOP("variadic", work_variadic(i, 2.0, 3));
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++)
        run_loop(argv[1], strtol(argv[i], NULL, 10));
    return argc < 3 ? 2 : 0;
}
