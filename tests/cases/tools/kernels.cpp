// Each of Kokkos' events, with nvgen's ranges before, among and after them.
#include <Kokkos_Core.hpp>
#include <nvgen.h>

#define SCOPE(name) NVGEN_SCOPE("App", NVGEN_LEVEL_USER, name)

static void solve()
{
    SCOPE("solve");
    Kokkos::Profiling::pushRegion("step");
    Kokkos::View<double *> a(Kokkos::ViewAllocateWithoutInitializing("a"), 1000);
    {
        Kokkos::View<double *> b(Kokkos::ViewAllocateWithoutInitializing("b"), 50000);
        SCOPE("inner");
    }
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): a view counts its references
    Kokkos::View<double *> c(Kokkos::ViewAllocateWithoutInitializing("c"), 1000);
    Kokkos::parallel_for("fill", 1000, [=](int i) { a(i) = i; });
    Kokkos::deep_copy(c, a);
    double sum = 0;
    auto add = [=](int i, double &part) { part += c(i); };
    Kokkos::parallel_reduce("sum", 1000, add, sum);
    Kokkos::parallel_scan("scan", 1000, [=](int i, double &part, bool) { part += c(i); });
    Kokkos::Profiling::markEvent(std::to_string(static_cast<int>(sum)));
    try {
        Kokkos::parallel_for("throws", 1, [](int i) { throw i; });
    } catch (int) {
        Kokkos::Profiling::popRegion();
    }
} // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): Kokkos counts the references to a view

int main(int count, char **words)
{
    SCOPE("all");
    Kokkos::initialize(count, words);
    solve();
    uint32_t section = 0;
    Kokkos::Profiling::createProfileSection("section", &section);
    for (int i = 0; i < 2; i++) {
        Kokkos::Profiling::startSection(section);
        Kokkos::Profiling::stopSection(section);
    }
    Kokkos::Profiling::destroyProfileSection(section);
    {
        SCOPE("stop");
        Kokkos::finalize();
    }
    SCOPE("late");
}
