#include "scopes.h"

void in_c(int round)
{
    scopes(round);
}
