/* nvgen.hpp's objects, and the names of enclosing functions in C++. */
#include <map>
#include <nvgen.hpp>
#include <thread>
#include <type_traits>
#include <utility>

#define HERE NVGEN_MARK("Geo", NVGEN_LEVEL_API, nullptr)

static_assert(!std::is_copy_constructible<nvgen::scoped_range>::value, "stays where it is");
static_assert(!std::is_move_constructible<nvgen::scoped_range>::value, "stays where it is");
static_assert(!std::is_copy_constructible<nvgen::unique_range>::value, "has one owner");
static_assert(std::is_nothrow_move_assignable<nvgen::resource>::value, "may change hands");

namespace geo
{
namespace
{
void hidden()
{
    HERE;
}
} // namespace

template <class T> struct Mesh {
    Mesh() { HERE; }
    ~Mesh() { HERE; }
    std::map<int, T> *refine(void (*)(int)) const { return HERE, nullptr; }
    bool operator<(const Mesh &) const { return HERE, true; }
    void operator()()
    {
        [] { HERE; }();
    }
};

/* Its range begins in a deeper frame than the one that owns it. */
struct Timer {
    nvgen::scoped_range range;
    __attribute__((noinline)) Timer() : range{"Geo", NVGEN_LEVEL_API, "timer"} {}
};
} // namespace geo

static void names()
{
    geo::hidden();
    geo::Mesh<float> mesh;
    mesh.refine(nullptr);
    const geo::Mesh<float> &other = mesh;
    if (mesh < other)
        mesh();
}

int main()
{
    names();
    try {
        geo::Timer timer;
        NVGEN_SCOPE("Geo", NVGEN_LEVEL_API, "inner");
        throw 1;
    } catch (int) {
        nvgen::unique_range first{"Geo", NVGEN_LEVEL_API, "first"};
        nvgen::unique_range moved = std::move(first);
        moved = nvgen::unique_range{"Geo", NVGEN_LEVEL_API, "second"};
        std::thread([](nvgen::unique_range) {}, std::move(moved)).join();
        nvgen::resource named{"Geo", "pool", "an address"};
        nvgen::resource owner = std::move(named);
    }
    return 0;
}
