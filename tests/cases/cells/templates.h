// Each of two sources has these, so the linker drops one copy of a function with its cell.
#include <nvgen.h>

struct red {
    static constexpr const char *name = "red";
};

struct blue {
    static constexpr const char *name = "blue";
};

template <class Color> inline __attribute__((always_inline)) void paint()
{
    NVGEN_SCOPE("Cell", NVGEN_LEVEL_API, Color::name);
}

template <class Color> __attribute__((noinline)) void paint_apart()
{
    paint<Color>();
}
