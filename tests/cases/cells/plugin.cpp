#include "scopes.h"
#include "templates.h"

#include <sites.hpp>

extern "C" void in_c(int round);
void other();

extern "C" void run(int round)
{
    in_c(round);
    scopes(round);
    paint<red>();
    paint<blue>();
    paint_apart<red>();
    paint_apart<blue>();
    if (round)
        left(round);
    else
        right(round);
    left(1.0);
    right(1.0);
    shared(-1);
    other();
}
