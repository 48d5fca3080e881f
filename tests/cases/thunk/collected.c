/* Objects that only the caller's registers point to must outlive collections under the thunk. */
#include "pass.h"

#include <gc.h>

static int freed;

static void note_freed(void *object, void *unused)
{
    (void)object, (void)unused;
    freed++;
}

__attribute__((noinline)) static void *make(void)
{
    void *object = GC_MALLOC_ATOMIC(64);
    GC_REGISTER_FINALIZER(object, note_freed, NULL, NULL, NULL);
    return object;
}

/* What `make` left on the stack would keep the objects alive too. */
__attribute__((noinline)) static void wipe_stack(void)
{
    volatile char below[64 * 1024];
    for (size_t i = 0; i < sizeof below; i++)
        below[i] = 0;
}

static long collect(long value)
{
    wipe_stack();
    GC_gcollect();
    GC_invoke_finalizers();
    return value;
}

__attribute__((noinline)) static int freed_while_in_use(void)
{
    void *a = make(), *b = make(), *c = make(), *d = make();
    wipe_stack();
    pass_call(collect, 0);
    __asm__ volatile("" : : "r"(a), "r"(b), "r"(c), "r"(d));
    return freed;
}

int main(void)
{
    GC_INIT();
    pass_call(collect, 0);
    return freed_while_in_use();
}
