/* stacks signal|thread WAY...: two calls of each way on a small stack, with a guard page below. */
#include "ways.h"

#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

enum { SIGNAL_STACK = 8192, THREAD_STACK = 16384, GUARD = 1024 * 1024 };

static char **names;

static void *call_all(void *unused)
{
    for (char **name = names; *name; name++) {
        const struct way *way = find_way(*name);
        call(way, way->leaf);
        call(way, way->leaf);
    }
    return NULL;
}

static void handle(int number)
{
    call_all(NULL);
}

static int on_signal_stack(void)
{
    char *memory = mmap(NULL, GUARD + SIGNAL_STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = memory + GUARD, .ss_size = SIGNAL_STACK};
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
    return mprotect(stack.ss_sp, stack.ss_size, PROT_READ | PROT_WRITE) ||
           sigaltstack(&stack, NULL) || sigaction(SIGUSR1, &action, NULL) || raise(SIGUSR1);
}

static int on_thread(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    size_t size = PTHREAD_STACK_MIN > THREAD_STACK ? PTHREAD_STACK_MIN : THREAD_STACK;
    return pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, size) ||
           pthread_attr_setguardsize(&attributes, GUARD) ||
           pthread_create(&thread, &attributes, call_all, NULL) || pthread_join(thread, NULL);
}

int main(int count, char **arguments)
{
    names = arguments + 2;
    return strcmp(arguments[1], "signal") == 0 ? on_signal_stack() : on_thread();
}
