/* loop FUNCTION COUNT: calls one of the library's functions that many times. */
#include "work.h"

#include <stdlib.h>
#include <string.h>

#define LOOP(name, call)                                                                           \
    if (strcmp(argv[1], name) == 0)                                                                \
        for (long i = 0; i < count; i++)                                                           \
    call

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long count = strtol(argv[2], NULL, 10);
    LOOP("one", work_one(i));
    LOOP("five", work_five(i, 2, 3, 4, 5));
    LOOP("big", work_big(i));
    LOOP("variadic", work_variadic(i, 2.0, 3));
    return 0;
}
