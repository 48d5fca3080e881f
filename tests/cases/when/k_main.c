#include "k.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int counts[2] = {0, 0}, calls = atoi(argv[argc - 1]);
    k_sum(counts, 0);
    k_sum(counts, 1);
    for (int i = 0; i < calls; i++) {
        k_task(i);
        k_tick(i);
    }
    for (int i = 0; calls > 2 && i < calls; i++) {
        k_typed(i);
        k_variadic(i);
    }
    printf("%d tests, %d fields\n", counts[0], counts[1]);
}
