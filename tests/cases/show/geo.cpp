#include "geo.hpp"

int geo::run(long, unsigned long, Mode, double)
{
    return 1;
}

int geo::apply(const Op &op)
{
    return op.size;
}

int geo::find(std::string name, std::string_view part)
{
    return static_cast<int>(name.append(part).size());
}

void geo::tick(float, const char *, const std::string &) {}
