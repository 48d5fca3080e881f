#include "wrapped.h"

double way_wrapper(way_action *action, double value, const char *text)
{
    action();
    return value + 1;
}

double way_thunk(way_action *action, double value, const char *text, ...)
{
    action();
    return value + 1;
}

double way_wrapper_args(way_action *action, double value, const char *text)
{
    action();
    return value + 1;
}

double way_thunk_args(way_action *action, double value, const char *text, ...)
{
    action();
    return value + 1;
}

void way_leaf(void) {}
