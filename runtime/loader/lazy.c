#include "loader/lazy.h"

#include "loader/redirect.h"
#include "loader/server.h"

#ifdef NVGEN_REDIRECTS

static void ask_behind(void *data)
{
    struct nvgen_redirect **redirect = data;
    *redirect = (*redirect)->object->is_listed ? nvgen_settle(*redirect) : NULL;
    nvgen_server_flush();
}

struct nvgen_redirect *nvgen_resolve_lazy(struct nvgen_redirect *lazy)
{
    if (!LOAD(lazy->target))
        return LOAD(lazy->guess);
    if (nvgen_is_as_guessed(lazy))
        return nvgen_settle_as_guessed(lazy);
    nvgen_hold_lightly(ask_behind, (void *)&lazy);
    return lazy;
}

/* A function that was called only once has had no chance to report a wrong guess. */
__attribute__((destructor)) static void end(void)
{
    struct nvgen_redirect *lazy = nvgen_is_forked() ? NULL : nvgen_next_wrong_guess(NULL);
    struct nvgen_thread *thread =
        lazy ? nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa()) : NULL;
    if (!thread)
        return;
    for (; lazy; lazy = nvgen_next_wrong_guess(lazy))
        nvgen_resolve_lazy(lazy);
    nvgen_runtime_leave(thread);
}

#endif
