#include "abi.h"

int abi_plain(int n)
{
    return n + 1;
}

int abi_variadic(int n, ...)
{
    return n + 2;
}

void *abi_open(unsigned long size)
{
    static char block[64];
    return size <= sizeof block ? block : 0;
}

void abi_close(void *block)
{
    *(char *)block = 0;
}
