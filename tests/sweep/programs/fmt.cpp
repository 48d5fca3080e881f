#include <fmt/format.h>
#include <fmt/os.h>

int main()
{
    for (int i = 0; i < 3; i++)
        fmt::print("{:>12}\n", fmt::format("{} {:.2f} {}", i, i / 4.0, "text"));
    try {
        fmt::file absent("absent", fmt::file::RDONLY);
    } catch (const std::system_error &error) {
        fmt::print("{}\n", error.what());
    }
}
