#include <cstdio>
#include <shown.hpp>

struct Opaque {
};

int main()
{
    using namespace values;
    const int *address = reinterpret_cast<const int *>(16);
    plain(-3, ~0UL, 0.5F, Mode::Fast, address, "%s%n");
    plain(0, 0, -1e20F, Mode::Slow, nullptr, nullptr);
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a value that has no name
    plain(0, 0, 0, static_cast<Mode>(-7), nullptr, "");

    std::string accents = "a";
    for (int i = 0; i < 200; i++)
        accents += "\xC3\xA9";
    strings("three", std::string_view("abcdef", 2));
    strings(accents, accents);

    any(-1), any(~0U), any('a'), any(true), any(2.5), any(Mode::Slow), any(address);
    any("abc"), any(std::string("abc")), any(std::string_view("abc", 1)), any(Opaque());
    all(1, nullptr), all(Opaque(), nullptr), all(std::string("abc"), nullptr);

    errno = EDOM;
    careful(1), careful(-1), careful(2);
    std::printf("%d %d\n", evaluated, errno == EDOM);
}
