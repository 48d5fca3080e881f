#include <geo.hpp>

static_assert(geo::twice(2) == 4);

int main(int argc, char **)
{
    geo::reduce(geo::handle{0});
    geo::reduce(geo::handle{1});
    geo::reduce(static_cast<int *>(nullptr));
    int sum = geo::twice(argc) + geo::twice(argc + 1);
    geo::solve<float>(3, 5, &argc);
    geo::finish(3);
    for (int n = 1; n <= 3; n++)
        geo::steps(n);
    return sum - 6;
}
