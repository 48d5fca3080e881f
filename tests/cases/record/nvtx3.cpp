// A program that uses NVTX3's own C and C++ headers, and nothing else. It writes to the
// file `bounds` how long each range took at least and at most, by its own clock.
#include <chrono>
#include <fstream>
#include <map>
#include <nvtx3/nvtx3.hpp>
#include <string>
#include <thread>

struct library {
    static constexpr const char *name = "Library";
};

static std::map<std::string, long> least, most;

struct stopwatch {
    long &sum;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    ~stopwatch()
    {
        sum += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    }
};

static void spin(const char *label)
{
    const stopwatch inside{least[label]};
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(10);
    while (std::chrono::steady_clock::now() < end)
        continue;
}

static void solve()
{
    const stopwatch around{most["solve"]};
    NVTX3_FUNC_RANGE_IN(library);
    spin("solve");
}

int main()
{
    nvtx3::mark("begin");
    for (int i = 0; i < 20; i++) {
        solve();
        const stopwatch around{most["step"]};
        const nvtx3::scoped_range step{"step", nvtx3::payload{i}};
        spin("step");
    }
    std::thread([] {
        const stopwatch around_whole{most["whole"]};
        const nvtx3::unique_range_in<library> whole{"whole"};
        const stopwatch inside{least["whole"]};
        for (int i = 0; i < 20; i++) {
            const stopwatch around{most["plain"]};
            nvtxRangePushA("plain");
            spin("plain");
            nvtxRangePop();
        }
    }).join();
    std::ofstream bounds("bounds");
    for (const auto &range : least)
        bounds << range.first << ' ' << range.second << ' ' << most[range.first] << '\n';
}
