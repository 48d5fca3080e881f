/* One of each thing that nvgen can send. With an argument, a second thread has a range too. */
// nvgen: file name=App
#include <nvgen.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// nvgen: begin=block(block) bytes=size show=size
static void app_take(void *block, size_t size)
{
    memset(block, 0, size);
}

// nvgen: end=block(block) args=note category=blocks
static void app_give(void *block, const char *note)
{
    (void)note;
    free(block);
}

static void *work(void *unused)
{
    NVGEN_SCOPE("App", NVGEN_LEVEL_USER, "worker");
    return unused;
}

int main(int count, char **words)
{
    NVGEN_SCOPE("App", NVGEN_LEVEL_USER, "all");
    void *block = malloc(64);
    app_take(block, 64);
    app_give(block, words[0]);
    nvgen_resource_destroy(nvgen_resource_create("App", "words", (void *)words));
    for (int i = 0; i < 2; i++) {
        NVGEN_SCOPEF("App", NVGEN_LEVEL_USER, "%d%%s", i);
    }
    NVGEN_MARK("App", NVGEN_LEVEL_USER, "done");
    pthread_t thread;
    for (int i = 0; count > 1 && i < 2; i++)
        if (pthread_create(&thread, NULL, work, NULL) == 0)
            pthread_join(thread, NULL);
    exit(0);
}
