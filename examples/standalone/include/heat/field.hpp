// The temperatures along a rod.
#pragma once

#include "trace.hpp"

#include <vector>

namespace heat
{

using Field = std::vector<double>;

Field make_field(int cells);
double total(const Field &field);

template <class Function> void fill(Field &field, Function temperature_at)
{
    HEAT_RANGE("Heat::fill");
    for (unsigned cell = 0; cell < field.size(); cell++)
        field[cell] = temperature_at(cell);
}

} // namespace heat
