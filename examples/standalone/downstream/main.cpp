#include <heat/solver.hpp>

#include <cstdio>

int main()
{
    heat::Field rod = heat::make_field(64);
    heat::fill(rod, [](unsigned cell) { return cell == 32 ? 100.0 : 0.0; });
    heat::solve(rod, 0, [](const heat::Field &) {});
    heat::solve(rod, 2, [](const heat::Field &now) {
        std::printf("%g of %g\n", now[32], heat::total(now));
    });
}
