/* What the scripts call. The two callers have frames of one size, and differ after the call. */
#include "pass.h"

long enter_and_double(pass_back *back, long value)
{
    return 2 * pass_call(back, value);
}

long enter_and_negate(pass_back *back, long value)
{
    return -pass_call(back, value);
}
