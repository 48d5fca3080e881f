/* late WAY HOG...: uses up the static TLS, loads the ways, and calls one on three threads. */
#include "ways.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const struct way *way;
static __typeof__(call) *call_way;
static pthread_barrier_t loaded;

static void *call_twice(void *barrier)
{
    if (barrier)
        pthread_barrier_wait(barrier);
    call_way(way, way->leaf);
    call_way(way, way->leaf);
    return NULL;
}

int main(int count, char **arguments)
{
    pthread_t older, newer;
    pthread_barrier_init(&loaded, NULL, 2);
    pthread_create(&older, NULL, call_twice, &loaded);
    const char *refusal = NULL;
    for (int i = 2; i < count; i++)
        refusal = dlopen(arguments[i], RTLD_NOW) ? NULL : dlerror();
    if (!refusal || !strstr(refusal, "static TLS"))
        return puts("there was room for the last hog"), 1;
    void *ways = dlopen("libways.so", RTLD_NOW);
    if (!ways)
        return puts(dlerror()), 1;
    way = ((__typeof__(find_way) *)dlsym(ways, "find_way"))(arguments[1]);
    call_way = (__typeof__(call) *)dlsym(ways, "call");
    call_twice(NULL);
    pthread_barrier_wait(&loaded);
    pthread_join(older, NULL);
    return pthread_create(&newer, NULL, call_twice, NULL) || pthread_join(newer, NULL);
}
