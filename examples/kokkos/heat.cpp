// Heat spreads along a rod, of which rank 1 has eight times as much as rank 0. Nothing here knows
// of nvgen.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <mpi.h>

using Rod = Kokkos::View<double *>;

static double step(const Rod &heat)
{
    Kokkos::Profiling::pushRegion("step");
    Rod next("next", heat.size());
    Kokkos::parallel_for(
        "smooth", heat.size() - 2,
        KOKKOS_LAMBDA(size_t i) { next(i + 1) = (heat(i) + heat(i + 1) + heat(i + 2)) / 3; });
    Kokkos::deep_copy(heat, next);
    double own = 0, total = 0;
    Kokkos::parallel_reduce(
        "sum", heat.size(), KOKKOS_LAMBDA(size_t i, double &sum) { sum += heat(i); }, own);
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    Kokkos::Profiling::popRegion();
    return total;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Kokkos::initialize(argc, argv);
    {
        Rod heat("heat", rank == 1 ? 800000 : 100000);
        Kokkos::deep_copy(heat, 1.0);
        double total = 0;
        for (int i = 0; i < 10; i++)
            total = step(heat);
        if (rank == 0)
            std::printf("%.1f\n", total);
    }
    Kokkos::finalize();
    MPI_Finalize();
}
