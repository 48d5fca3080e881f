#include <blur/blur.hpp>

#include <cstdio>

int main()
{
    blur::Signal<double> signal(64);
    std::printf("%g\n", signal.smooth(2));
}
