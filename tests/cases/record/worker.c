/* A server's habits. Each argument is a step. */
#include "watched.h"

#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534 };

/* Root gives up its rights. Anybody else can only take them from the directory. */
static int lose_access(void)
{
    return getuid() == 0 ? setuid(NOBODY) : chmod("nvgen.trace", 0555);
}

static int fork_and_wait(void)
{
    int status;
    if (fork() == 0)
        return 0;
    wait(&status);
    chmod("nvgen.trace", 0755);
    exit(status != 0);
}

static int take_step(const char *step)
{
    if (strcmp(step, "fork") == 0)
        return fork_and_wait();
    if (strcmp(step, "daemon") == 0)
        return daemon(1, 0);
    if (strcmp(step, "drop") == 0)
        return lose_access();
    if (strcmp(step, "clearenv") == 0)
        return clearenv();
    if (strcmp(step, "title") == 0)
        for (char **entry = environ; *entry; entry++)
            memset(*entry, 0, strlen(*entry));
    else if (strcmp(step, "reuse") == 0)
        return close(2) || open("data", O_WRONLY | O_CREAT, 0644) != 2 || write(2, "mine", 4) != 4;
    else if (strcmp(step, "pause") == 0)
        return usleep(300000);
    else if (strcmp(step, "searched") == 0)
        await_looks(21); /* `run` searches for other programs at least once in 20 looks */
    else if (strcmp(step, "many") == 0)
        for (int i = 0; i < 2000; i++) {
            char label[32];
            snprintf(label, sizeof label, "mark %d", i);
            nvtxMarkA(label);
        }
    else if (*step == '+')
        return close(creat(step + 1, 0644));
    else if (*step == '@')
        for (int i = 0; i < 3000 && access(step + 1, F_OK) != 0; i++)
            usleep(10000);
    else
        nvtxMarkA(step);
    return 0;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (take_step(argv[i]) != 0)
            return 1;
    return 0;
}
