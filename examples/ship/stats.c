#include "stats.h"

double stats_sum(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

double stats_mean(const double *values, int count)
{
    return stats_sum(values, count) / count;
}
