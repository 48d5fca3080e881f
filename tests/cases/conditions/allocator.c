/* Replaces malloc. Like a real allocator it calls functions that may be wrapped while it holds its
 * lock: mmap, and the way in that $WAY names. Where a real one would hang, it aborts.
 *
 * With $AT_START it makes those calls from its constructor too, and otherwise only for main. */
#include "ways.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HEADER = 16, TRACED_SIZE = 12345 };

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void *allocate(size_t size)
{
    static const char message[] = "the allocator was entered under its own lock\n";
    if (pthread_mutex_lock(&lock) != 0 && write(STDERR_FILENO, message, sizeof message - 1))
        abort();
    if (size == TRACED_SIZE)
        call(find_way(getenv("WAY")), nothing);
    char *block =
        mmap(NULL, HEADER + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_mutex_unlock(&lock);
    if (block == MAP_FAILED)
        abort();
    memcpy(block, &size, sizeof size);
    return block + HEADER;
}

void *malloc(size_t size)
{
    return allocate(size);
}

void *calloc(size_t count, size_t size)
{
    return allocate(count * size);
}

void *realloc(void *old, size_t size)
{
    void *block = allocate(size);
    size_t old_size = old ? *(size_t *)((char *)old - HEADER) : 0;
    return old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

void free(void *block) {}

void *allocate_traced(void *unused)
{
    return allocate(TRACED_SIZE);
}

__attribute__((constructor)) static void start(void)
{
    if (getenv("AT_START"))
        allocate_traced(NULL);
}
