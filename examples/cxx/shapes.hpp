// nvgen: file name=Shapes
#pragma once

#include <memory>
#include <vector>

// nvgen: scoped
namespace shapes
{

class Shape
{
public:
    virtual ~Shape(); // nvgen: skip
    virtual double area() const = 0;
};

class Circle : public Shape
{
public:
    explicit Circle(double radius);
    double area() const override;

private:
    double radius;
};

class Square : public Shape
{
public:
    explicit Square(double side);
    double area() const override;

private:
    double side;
};

// nvgen: level=user color=steelblue
class Canvas
{
public:
    Canvas();
    void add(std::unique_ptr<Shape> shape);
    double covered() const;

private:
    std::vector<std::unique_ptr<Shape>> shapes;
};

} // namespace shapes
