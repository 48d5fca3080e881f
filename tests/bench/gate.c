/* A run for the gate: so many steps of arithmetic, in four ranges that take 60, 25, 10 and 5%. */
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

static volatile unsigned long state;

static void work(const char *label, long steps)
{
    nvtxRangePushA(label);
    unsigned long value = state;
    for (long i = 0; i < steps; i++)
        value = (value ^ value >> 7) * 6364136223846793005UL + 1;
    state = value;
    nvtxRangePop();
}

int main(int argc, char **argv)
{
    enum { ROUNDS = 50 };
    long percent = (argc > 1 ? strtol(argv[1], NULL, 10) : 0) / ROUNDS / 100;
    for (int round = 0; round < ROUNDS; round++) {
        work("solve", 60 * percent);
        work("assemble", 25 * percent);
        work("exchange", 10 * percent);
        work("write", 5 * percent);
    }
}
