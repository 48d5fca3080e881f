#include <cstdio>
#include <shapes.hpp>

int main()
{
    using namespace shapes;
    std::printf("%d %c\n", twice(2), twice('c'));
    {
        box<int> one(1);
        one.forward();
        one.member(1.0);
        one += one;
        std::printf("%d %d %d\n", one.get(), bool(one), one == one);
        try {
            one.fail();
        } catch (const std::runtime_error &error) {
            std::puts(error.what());
        }
    }
    box<int *>().partial();
    std::printf("%d %d\n", handled(), Guarded().number);
    tick();
}
