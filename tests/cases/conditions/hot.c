/* hot WAY CALLS: calls it in a loop. With WAY_SLEEP each call takes 2 ms, with WAY_INSIDE the loop
 * runs inside one more call, and with WAY_THREADS on four threads. */
#include "ways.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static const struct way *way;
static long calls;

static void pause_briefly(void)
{
    usleep(2000);
}

static void loop(void)
{
    way_action *action = getenv("WAY_SLEEP") ? pause_briefly : nothing;
    for (long i = 0; i < calls; i++) {
        errno = EDOM;
        call(way, action);
        if (errno != EDOM)
            abort();
    }
}

static void *loop_on_thread(void *unused)
{
    loop();
    return unused;
}

int main(int count, char **arguments)
{
    way = find_way(arguments[1]);
    calls = strtol(arguments[2], NULL, 10);
    pthread_t threads[4];
    if (getenv("WAY_THREADS")) {
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], NULL, loop_on_thread, NULL);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    } else if (getenv("WAY_INSIDE")) {
        call(way, loop);
    } else {
        loop();
    }
    way->leaf();
}
