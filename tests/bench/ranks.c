/* ranks COUNT shared|own: stands for a job of so many ranks, one after another. Each has 20 labels,
 * the same as the others' or its own. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void be_rank(long rank, long owner)
{
    char text[64];
    snprintf(text, sizeof text, "%ld", rank);
    setenv("PMI_RANK", text, 1);
    nvtxRangePushA("main");
    for (int call = 0; call < 200; call++) {
        snprintf(text, sizeof text, "step %d of %ld", call % 20, owner);
        nvtxRangePushA(text);
        nvtxRangePop();
    }
    nvtxRangePop();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    setenv("PMI_SIZE", argv[1], 1);
    nvtxInitialize(NULL);
    for (long rank = 0; rank < strtol(argv[1], NULL, 10); rank++) {
        if (fork() == 0)
            return be_rank(rank, strcmp(argv[2], "own") == 0 ? rank : 0), 0;
        wait(NULL);
    }
}
