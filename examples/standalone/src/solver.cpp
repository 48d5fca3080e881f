#include <heat/solver.hpp>

void heat::step(Field &field)
{
    HEAT_RANGE("Heat::step");
    Field old = field;
    {
        HEAT_RANGE("Heat::step::interior");
        for (unsigned cell = 1; cell + 1 < old.size(); cell++)
            field[cell] = (old[cell - 1] + 2 * old[cell] + old[cell + 1]) / 4;
    }
    {
        HEAT_RANGE("boundary conditions");
        field.front() = field[1];
        field.back() = field[field.size() - 2];
    }
}
