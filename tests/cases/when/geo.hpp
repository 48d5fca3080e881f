#include <string>

namespace geo
{
struct handle {
    int id;
    explicit operator bool() const { return id != 0; }
};

// nvgen: when=scratch show=T
template <class T> int reduce(T scratch)
{
    return scratch ? 1 : 0;
}

// nvgen: when="n > 1"
constexpr int twice(int n)
{
    return 2 * n;
}

// nvgen: begin=job(n) when="*flag"
template <class T> void solve(int n, int, const int *flag)
{
    int result = 7;
    std::string name = "mesh";
    // nvgen: phase load show=result,name,$2
    for (int i = 0; i < n; i++)
        result += *flag;
    // nvgen: phase never when="result < 0"
    for (int i = 0; i < n; i++) {
        // nvgen: phase step label=::step when="i == 1" show=i,T
        name += "x";
    }
    [] {
        enum { Coarse, Fine } kind = Fine;
        // nvgen: phase inner show=kind
        (void)kind;
    }();
}

inline void finish(int n)
{
    (void)n;
} // nvgen: end=job(n) level=all

inline void steps(int n)
{
    switch (n) {
    case 1:
        // nvgen: phase one show=n
        break;
    default:
        // nvgen: phase two when="n == 2"
        return;
    }
}
} // namespace geo
