/* The first call of each of two threads is made under allocator.c's lock. */
#include <pthread.h>

void *allocate_traced(void *unused);

int main(void)
{
    pthread_t thread;
    allocate_traced(NULL);
    return pthread_create(&thread, NULL, allocate_traced, NULL) || pthread_join(thread, NULL);
}
