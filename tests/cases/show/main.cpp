#include "geo.hpp"

#include <cerrno>
#include <climits>
#include <cstdio>

int main()
{
    std::string euros = "ab";
    for (int i = 0; i < 100; i++)
        euros += "\u20ac";
    errno = 0;
    int sum = geo::run(3, 1000, geo::Mode::Exact, 0.5);
    sum += geo::run(LONG_MIN, 0, static_cast<geo::Mode>(-7), 1e20);
    sum += geo::apply({20});
    sum += geo::apply({-1});
    sum += geo::find("mesh", std::string_view("cells", 4));
    sum += geo::find(euros, {});
    geo::tick(-2.5F, nullptr, euros);
    std::printf("%d %d\n", sum, errno);
}
