#include <heat/field.hpp>

heat::Field heat::make_field(int cells)
{
    HEAT_RANGE("Heat::make_field(cells=" + std::to_string(cells) + ")");
    Field field(cells);
    fill(field, [](unsigned) { return 20.0; });
    return field;
}

double heat::total(const Field &field)
{
    HEAT_RANGE_IF(field.size() > 16,
                  "sum of the temperatures of all the cells");
    double sum = 0;
    for (double temperature : field)
        sum += temperature;
    return sum;
}
