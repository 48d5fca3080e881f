// A program that uses NVTX3's own C and C++ headers, and nothing else.
#include <chrono>
#include <nvtx3/nvtx3.hpp>
#include <thread>

struct library {
    static constexpr const char *name = "Library";
};

static void spin()
{
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(10);
    while (std::chrono::steady_clock::now() < end)
        continue;
}

static void solve()
{
    NVTX3_FUNC_RANGE_IN(library);
    spin();
}

int main()
{
    nvtx3::mark("begin");
    for (int i = 0; i < 20; i++) {
        solve();
        const nvtx3::scoped_range step{"step", nvtx3::payload{i}};
        spin();
    }
    std::thread([] {
        const nvtx3::unique_range_in<library> whole{"whole"};
        for (int i = 0; i < 20; i++) {
            nvtxRangePushA("plain");
            spin();
            nvtxRangePop();
        }
    }).join();
}
