// Ranges before, in and across a pause of the Kokkos tool. With an argument, Kokkos ends paused.
#include <Kokkos_Core.hpp>
#include <nvgen.h>

#define SCOPE(name) NVGEN_SCOPE("App", NVGEN_LEVEL_USER, name)

namespace tools = Kokkos::Tools::Experimental;

int main(int count, char **words)
{
    Kokkos::initialize(count, words);
    {
        SCOPE("pausing");
        tools::pause_tools();
        SCOPE("paused");
        NVGEN_MARK("App", NVGEN_LEVEL_USER, "paused");
        nvgen_range_end(nvgen_range_start("App", NVGEN_LEVEL_USER, "paused"));
    }
    tools::resume_tools();
    {
        SCOPE("outer");
        tools::pause_tools();
        {
            SCOPE("resuming");
            tools::resume_tools();
            SCOPE("inner");
        }
        NVGEN_MARK("App", NVGEN_LEVEL_USER, "still");
    }
    if (count > 1)
        tools::pause_tools();
    Kokkos::finalize();
    tools::resume_tools();
    SCOPE("late");
}
