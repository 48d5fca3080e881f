/* Prints the number of each signal that it gets, with any value, and copies its input. With "apart"
 * it leaves its process group, and with "stops" it has no handler for SIGTSTP. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    dprintf(STDOUT_FILENO, "%d %d\n", number, info->si_code == SI_QUEUE ? info->si_int : 0);
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    struct sigaction action = {.sa_sigaction = print_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    for (int number = 1; number < NSIG; number++)
        if (number != SIGTSTP || strcmp(way, "stops") != 0)
            sigaction(number, &action, NULL);
    if (strcmp(way, "apart") == 0)
        setsid();
    dprintf(STDOUT_FILENO, "ready\n");
    char line[80];
    for (ssize_t size; (size = read(STDIN_FILENO, line, sizeof line)) > 0;)
        dprintf(STDOUT_FILENO, "%.*s", (int)size, line);
    return 7;
}
