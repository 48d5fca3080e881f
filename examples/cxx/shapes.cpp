#include "shapes.hpp"

#include <cmath>

namespace shapes
{

Shape::~Shape() = default;

Circle::Circle(double radius) : radius(radius) {}

double Circle::area() const
{
    return M_PI * radius * radius;
}

Square::Square(double side) : side(side) {}

double Square::area() const
{
    return side * side;
}

Canvas::Canvas() = default;

void Canvas::add(std::unique_ptr<Shape> shape)
{
    shapes.push_back(std::move(shape));
}

double Canvas::covered() const
{
    double sum = 0;
    for (const auto &shape : shapes)
        sum += shape->area();
    return sum;
}

} // namespace shapes
