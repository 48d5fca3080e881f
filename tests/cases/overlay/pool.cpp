#include <pool.hpp>

int main()
{
    pool<short> numbers;
    numbers.fill(3, Mode::Exact, "mesh");
    numbers.any(-2, 0.5, nullptr, 1, 2);
    pool<std::string>().any("no scalar", 1.5, nullptr);
    pool<unsigned long>().any(-1UL, 2, nullptr);
    short *cell;
    numbers.take(&cell, 0);
    numbers.take(&cell, 64);
    try {
        numbers.give(cell, true);
    } catch (short *) { // NOLINT(cert-err09-cpp,cert-err61-cpp)
        numbers.start(1);
    }
    numbers.give(cell, false);
    numbers.start(2);
    const int ids[] = {1, 2};
    int which = 0;
    numbers.wait(ids, 2, &which);
}
