#include "k.h"

int k_sum(int *counts, int n)
{
    return counts ? n : 0;
}
int k_task(int n)
{
    return n;
}
int k_tick(int n, ...)
{
    return n;
}
int k_typed(int n)
{
    return n;
}
int k_variadic(int n, ...)
{
    return n;
}
