#include "pass.h"

long pass_call(pass_back *back, long value, ...)
{
    return back(value) + 1;
}

long pass_begin(pass_back *back, long value, ...)
{
    volatile long result = back(value);
    return result;
}

void pass_end(long value)
{
    (void)value;
}
