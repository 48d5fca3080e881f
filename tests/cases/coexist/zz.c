#include "zz.h"

int zz_ask(int zz_n)
{
    return zz_n;
}

int zz_plain(int zz_n)
{
    // nvgen: phase zz_a
    zz_n--;
    // nvgen: phase end
    return zz_n;
}

int zz_open(int zz_n, double zz_x, const char *zz_s, enum zz_sort zz_e)
{
    return zz_n + (zz_x > 1) + *zz_s + (zz_e == ZZ_TWO);
}

int zz_close(int zz_n)
{
    return zz_n;
}

int zz_many(int zz_n, ...)
{
    return zz_n;
}
