/* Six steps with nvgen's own ranges. Step N has N parts. */
#include <nvgen.h>

static void step(int i)
{
    NVGEN_SCOPE("Loop", NVGEN_LEVEL_USER, "step");
    for (int part = 0; part < i; part++) {
        NVGEN_SCOPE("Loop", NVGEN_LEVEL_USER, "part");
    }
}

int main(void)
{
    NVGEN_SCOPE("Loop", NVGEN_LEVEL_USER, "main");
    for (int i = 1; i <= 6; i++)
        step(i);
}
