#include "pool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

int pool_count(int value)
{
    puts("evaluated");
    errno = ENOSPC;
    return value;
}

int pool_plan(const char *tag, size_t size, enum pool_mode mode, struct pool_box box, short step,
              float ratio)
{
    return !tag + (int)size + mode + box.height + step + (int)ratio + (errno != EDOM);
}

void pool_all(const char *text, struct pool_box box, double scale, _Bool flag) {}

int pool_log(int a, int b, int c, int d, int e, int f, int g, int h, long last, const char *format,
             ...)
{
    return a + h + (int)last;
}

void *pool_alloc(size_t size)
{
    return size ? malloc(size) : NULL;
}
void *pool_grow(void *p, size_t size)
{
    return realloc(p, size);
}
void pool_free(void *p)
{
    free(p);
}

int pool_submit(int *ticket, int wanted)
{
    *ticket = wanted;
    return wanted < 0;
}

/* Forgets the tickets, as MPI does. */
int pool_wait(int *tickets, int count, int which)
{
    for (int i = 0; i < count; i++)
        if (which < 0 || i == which)
            tickets[i] = -7;
    return which;
}

void pool_finish(int ticket, void (*meanwhile)(void))
{
    meanwhile();
}
