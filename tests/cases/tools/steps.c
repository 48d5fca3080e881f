/* Takes the steps that its arguments name, in their order. A word that names none is a range. */
#include <dlfcn.h>
#include <nvgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static void *plugin;

static void fork_and_exit(void)
{
    fflush(stdout);
    if (fork() == 0)
        exit(0);
    wait(NULL);
}

static void take(char *step)
{
    if (strcmp(step, "clearenv") == 0)
        clearenv();
    else if (*step == '-')
        unsetenv(step + 1);
    else if (strchr(step, '='))
        putenv(step);
    else if (strcmp(step, "fork") == 0)
        fork_and_exit();
    else if (*step == '.')
        plugin = dlopen(step, RTLD_NOW);
    else if (*step == '@')
        ((void (*)(void))dlsym(plugin, step + 1))();
    else if (strcmp(step, "dlerror") == 0)
        printf("[%s]", dlerror() ?: "no message");
#ifdef WITH_MPI
    else if (strcmp(step, "MPI_Init") == 0)
        MPI_Init(NULL, NULL);
    else if (strcmp(step, "MPI_Finalize") == 0)
        MPI_Finalize();
#endif
    else {
        NVGEN_SCOPE("App", NVGEN_LEVEL_API, step);
    }
}

/* The steps after "within" are taken inside a range of that name. */
int main(int count, char **words)
{
    int next = 1;
    for (; next < count && strcmp(words[next], "within") != 0; next++)
        take(words[next]);
    if (next < count) {
        NVGEN_SCOPE("App", NVGEN_LEVEL_USER, words[next]);
        while (++next < count)
            take(words[next]);
    }
    return 0;
}
