#include "templates.h"

#include <sites.hpp>

void other()
{
    paint_apart<blue>();
    paint_apart<red>();
    shared(1U);
    shared(-1);
}
