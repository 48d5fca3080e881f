#include "core/tool.h"

#include "core/lock.h"
#include "core/settings.h"
#include "core/thread.h"
#include "nvgen_hand.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define BACKEND(name) extern struct nvgen_backend nvgen_backend_##name;
NVGEN_BACKENDS
#undef BACKEND
#define BACKEND(name) &nvgen_backend_##name,
static const struct nvgen_backend *const backends[] = {NVGEN_BACKENDS NULL};

const struct nvgen_backend *nvgen_tool;
int nvgen_threshold = NVGEN_UNDECIDED;
static bool looked, constructed;

bool nvgen_tool_load(void)
{
    for (const struct nvgen_backend *const *at = backends; !looked && !nvgen_tool && *at; at++) {
        const struct nvgen_backend *backend = *at;
        backend->load();
        if (backend->tool_path())
            nvgen_meet_recorder(backend->tool_path());
        if (backend->push || backend->start || backend->mark)
            STORE(nvgen_tool, backend);
    }
    looked = true;
    return nvgen_tool;
}

/* Loading a tool calls malloc, and an allocator that is not libc's calls functions that may be
 * wrapped, such as mmap, while it holds its own locks. */
static bool loading_may_hang(void)
{
    bool is_named = false;
    for (const struct nvgen_backend *const *at = backends; *at; at++)
        is_named |= (*at)->tool_path() != NULL;
    Dl_info allocator, libc;
    return is_named && dladdr((void *)malloc, &allocator) &&
           dladdr((void *)dl_iterate_phdr, &libc) && allocator.dli_fbase != libc.dli_fbase;
}

/* The loader may call a wrapped malloc before libc has an environment to read the tool from. */
bool nvgen_with_tool(void (*work)(void *), void *data)
{
    return (LOAD(constructed) || (environ && !loading_may_hang())) && nvgen_with_lock(work, data);
}

static void load_early(void *unused)
{
    (void)unused;
    nvgen_tool_load();
}

/* A constructor is the one moment that is known to be outside the allocator. */
__attribute__((constructor(102))) static void start(void)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa());
    const char *level = getenv("NVGEN_LEVEL");
    if (thread && !(level && strcasecmp(level, "none") == 0) && loading_may_hang())
        nvgen_with_lock(load_early, NULL);
    STORE(constructed, true);
    if (thread)
        nvgen_runtime_leave(thread);
}

void nvgen_threshold_update(void)
{
    STORE(nvgen_threshold, !looked      ? NVGEN_UNDECIDED
                           : nvgen_tool ? nvgen_settings_level()
                                        : NVGEN_LEVEL_NONE);
}

static void decide(void *unused)
{
    (void)unused;
    int level = nvgen_settings_level();
    STORE(nvgen_threshold,
          level > NVGEN_LEVEL_NONE && nvgen_tool_load() ? level : NVGEN_LEVEL_NONE);
}

int nvgen_decided_threshold(void)
{
    if (UNLIKELY(LOAD(nvgen_threshold) == NVGEN_UNDECIDED))
        nvgen_with_tool(decide, NULL);
    int threshold = LOAD(nvgen_threshold);
    return threshold == NVGEN_UNDECIDED ? NVGEN_LEVEL_NONE : threshold;
}
