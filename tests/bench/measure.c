/* measure ROUNDS COMMAND... [-- COMMAND...]...: runs the commands in turn, that many times, and
 * prints each one's least processor time in milliseconds and its peak memory in MB, its children
 * included. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_COMMANDS = 8 };

static struct rusage run(char **command)
{
    if (fork() == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        for (; *command && strchr(*command, '=') && **command != '/'; command++)
            putenv(*command);
        if (*command)
            execvp(*command, command);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (wait3(&status, 0, &usage) < 0 || status != 0) {
        fprintf(stderr, "measure: %s failed\n", *command);
        exit(1);
    }
    return usage;
}

int main(int argc, char **argv)
{
    char **commands[MOST_COMMANDS] = {argv + 2};
    double least[MOST_COMMANDS] = {0}, memory[MOST_COMMANDS] = {0};
    int count = 1;
    for (int i = 2; i < argc && count < MOST_COMMANDS; i++)
        if (strcmp(argv[i], "--") == 0) {
            argv[i] = NULL;
            commands[count++] = argv + i + 1;
        }
    for (long round = argc > 2 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--)
        for (int i = 0; i < count; i++) {
            struct rusage usage = run(commands[i]);
            double ms = 1e3 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                        (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
            least[i] = least[i] == 0 || ms < least[i] ? ms : least[i];
            memory[i] = (double)usage.ru_maxrss / 1e3;
        }
    for (int i = 0; i < count; i++)
        printf("%.3f %.1f%c", least[i], memory[i], i + 1 < count ? ' ' : '\n');
    return 0;
}
