#include "shapes.hpp"

#include <cstdio>

int main()
{
    shapes::Canvas canvas;
    canvas.add(std::make_unique<shapes::Circle>(1));
    canvas.add(std::make_unique<shapes::Circle>(2));
    canvas.add(std::make_unique<shapes::Square>(3));
    std::printf("%.3f\n", canvas.covered());
    return 0;
}
