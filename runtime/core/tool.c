#include "core/tool.h"

#include "core/environment.h"
#include "core/lock.h"
#include "core/settings.h"
#include "core/thread.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define BACKEND(name) extern struct nvgen_backend nvgen_backend_##name;
NVGEN_BACKENDS
#undef BACKEND

const struct nvgen_backend *nvgen_tool;
static bool looked;

/* The last tool whose file was opened, and what it offers if it is the recorder. */
static struct {
    const struct nvgen_backend *backend;
    const char *path;
    const struct nvgen_fork_hooks *fork_hooks;
    void (*recover)(void);
} opened;

static const char *path_for(const struct nvgen_backend *backend)
{
    return backend->tool_path ? backend->tool_path(nvgen_variable) : NULL;
}

/* Null if NVGEN_TO is no back end's name. */
static const struct nvgen_backend *asked_backend(void)
{
    const char *asked = nvgen_variable("NVGEN_TO");
    if (!asked || !*asked)
        asked =
            !path_for(&nvgen_backend_nvtx) && path_for(&nvgen_backend_kokkos) ? "kokkos" : "nvtx";
#define BACKEND(name) strcasecmp(asked, #name) == 0 ? &nvgen_backend_##name:
    return NVGEN_BACKENDS NULL;
}

static const struct nvgen_backend *chosen_backend(void)
{
    const struct nvgen_backend *backend = asked_backend();
    return backend ? backend : &nvgen_backend_nvtx;
}

bool nvgen_tool_is_named(void)
{
    return chosen_backend() != &nvgen_backend_nvtx || path_for(&nvgen_backend_nvtx);
}

bool nvgen_recorder_may_come(void)
{
    return LOAD(nvgen_recorder) ||
           (!LOAD(opened.backend) && !LOAD(looked) && nvgen_tool_is_named());
}

/* Does nothing if that tool is open already. */
static void open_tool(const struct nvgen_backend *backend)
{
    const char *path = path_for(backend);
    if (!backend->open ||
        (backend == opened.backend &&
         (path && opened.path ? strcmp(path, opened.path) == 0 : path == opened.path)))
        return;
    STORE(opened.backend, backend);
    opened.path = path ? nvgen_copy(&nvgen_locked_arena, path) : NULL;
    void *library = backend->open(opened.path, nvgen_variable);
    opened.fork_hooks = library ? dlsym(library, NVGEN_FORK_HOOKS_SYMBOL) : NULL;
    opened.recover = library ? (void (*)(void))dlsym(library, NVGEN_RECOVER_SYMBOL) : NULL;
    STORE(nvgen_recorder, library ? dlsym(library, NVGEN_SERVICES_SYMBOL) : NULL);
    nvgen_forget_dlerror();
}

bool nvgen_tool_load(void)
{
    if (looked)
        return nvgen_tool;
    const struct nvgen_backend *backend = chosen_backend();
    if (!asked_backend())
        nvgen_warn("NVGEN_TO=%.100s is not nvtx, kokkos or roctx; using nvtx",
                   nvgen_variable("NVGEN_TO"));
    if (nvgen_tool_is_named()) {
        nvgen_lock_allow_unhandled_signals();
        open_tool(backend);
    }
    backend->load(nvgen_warn);
    if (backend == opened.backend) {
        nvgen_lock_share_forks(opened.fork_hooks);
        STORE(nvgen_recorder_recover, opened.recover);
    } else {
        STORE(nvgen_recorder, NULL);
    }
    if (backend->push || backend->start || backend->mark)
        STORE(nvgen_tool, backend);
    STORE(looked, true);
    return nvgen_tool;
}

void nvgen_tool_open(void)
{
    if (looked)
        return;
    nvgen_lock_allow_unhandled_signals();
    open_tool(chosen_backend());
}

bool nvgen_tool_was_sought(void)
{
    return LOAD(looked);
}
