#include "hz.h"

#include <errno.h>
#include <stdlib.h>

int hz_call(hz_action *action, void *argument)
{
    return action(argument);
}
int hz_variadic(hz_action *action, void *argument, ...)
{
    return action(argument);
}
int hz_unique(hz_action *action, void *argument)
{
    return action(argument);
}
int hz_leaf(int value)
{
    return value + 1;
}

int hz_swap_errno(int value)
{
    int before = errno;
    errno = value;
    return before;
}

void hz_quit(int status)
{
    exit(status);
}
