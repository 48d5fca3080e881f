// Lets the heat spread.
#pragma once

#include "field.hpp"

namespace heat
{

void step(Field &field);

template <class Observer> void solve(Field &field, int steps, Observer observe)
{
    HEAT_RANGE_IF(steps > 0,
                  "Heat::solve(steps=" + std::to_string(steps) + ")");
    for (int done = 0; done < steps; done++) {
        step(field);
        observe(field);
    }
}

} // namespace heat
