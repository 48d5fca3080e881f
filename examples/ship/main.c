#include "stats.h"

#include <stdio.h>

int main(void)
{
    const double values[] = {1, 2, 3, 4};
    printf("%g\n", stats_mean(values, 4));
    return 0;
}
