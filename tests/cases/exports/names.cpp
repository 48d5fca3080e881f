// Names whose demangled text is hard to split. The comment before each gives its label.
#include <string>
#include <vector>

namespace geo
{
inline namespace v2
{
// geo::versioned
int versioned(int n)
{
    return n;
}
} // namespace v2
// geo::geo
int geo(const char *const *words, const std::string &text)
{
    return words && text.empty();
}
// geo::tagged
std::string tagged()
{
    return "tag";
}

template <class T, int N> struct Grid {
    Grid();
    ~Grid();
    bool operator<(const Grid &) const;
    int operator()(int) const &;
    template <class U> Grid &operator<<(U);
    template <class U> bool operator>(U) const;
    operator const char *() const;
    using callback = void (*)();
    operator callback() const;
    operator std::vector<int>() const;
    static void *operator new[](size_t);
    static void operator delete[](void *);
};
// geo::Grid::Grid
template <class T, int N> Grid<T, N>::Grid() = default;
// geo::Grid::~Grid
template <class T, int N> Grid<T, N>::~Grid() {}
// geo::Grid::operator<
template <class T, int N> bool Grid<T, N>::operator<(const Grid &) const
{
    return true;
}
// geo::Grid::operator()
template <class T, int N> int Grid<T, N>::operator()(int n) const &
{
    return n;
}
// geo::Grid::operator<<
template <class T, int N> template <class U> Grid<T, N> &Grid<T, N>::operator<<(U)
{
    return *this;
}
// geo::Grid::operator>
template <class T, int N> template <class U> bool Grid<T, N>::operator>(U) const
{
    return true;
}
// geo::Grid::operator const char *
template <class T, int N> Grid<T, N>::operator const char *() const
{
    return "";
}
// geo::Grid::operator void (*)()
template <class T, int N> Grid<T, N>::operator callback() const
{
    return nullptr;
}
// geo::Grid::operator std::vector
template <class T, int N> Grid<T, N>::operator std::vector<int>() const
{
    return {N};
}
// geo::Grid::operator new[]
template <class T, int N> void *Grid<T, N>::operator new[](size_t n)
{
    return ::operator new(n);
}
// geo::Grid::operator delete[]
template <class T, int N> void Grid<T, N>::operator delete[](void *at)
{
    ::operator delete(at);
}
using Odd = Grid<std::vector<int (*)(char)>, -3>;
template struct Grid<std::vector<int (*)(char)>, -3>;
template Odd &Odd::operator<< <int>(int);
template bool Odd::operator><int>(int) const;

// geo::operator""_km
double operator""_km(unsigned long long n)
{
    return static_cast<double>(n);
}
// geo::handler
template <class T> void (*handler(T))(int)
{
    return nullptr;
}
template void (*handler(char))(int);
// geo::member
template <class T> int Odd::*member(T)
{
    return nullptr;
}
template int Odd::*member(char);
// geo::smaller
template <class T> auto smaller(T a, T b) -> decltype(a < b)
{
    return a < b;
}
template bool smaller(int, int);
// geo::narrow
template <int N> typename std::enable_if<(N < 4) && (N >> 1 > 0), int>::type narrow()
{
    return N;
}
template int narrow<2>();

// geo::outer
inline int outer(int n)
{
    struct Local {
        // geo::outer::Local::twice
        static int twice(int m) { return 2 * m; }
    };
    // geo::outer::lambda::operator()
    return [](int m) { return Local::twice(m); }(n);
}
int (*keep)(int) = outer;

namespace detail
{
// geo::detail::helper
int helper()
{
    return 0;
}
} // namespace detail
} // namespace geo

struct Global {
    int size() const;
};
// geo::Global::size
int Global::size() const
{
    return 0;
}

struct Tools {
    static int count();
};
// geo::Tools::count
int Tools::count()
{
    return 0;
}

// geo::loose
int loose(double)
{
    return 0;
}

namespace other
{
inline int borrowed()
{
    return 0;
}
int (*keep)() = borrowed;
} // namespace other
