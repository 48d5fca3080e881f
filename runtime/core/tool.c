#include "core/tool.h"

#include "core/environment.h"
#include "core/lock.h"
#include "core/own_time.h"
#include "core/settings.h"
#include "core/thread.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define BACKEND(name) extern struct nvgen_backend nvgen_backend_##name;
NVGEN_BACKENDS
#undef BACKEND

const struct nvgen_backend *nvgen_tool;
static bool looked, constructed, refused;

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

/* Loading a tool calls malloc, and an allocator that is not libc's calls functions that may be
 * wrapped, such as mmap, under its own locks. An executable that is not position-independent lends
 * its PLT entry to a function whose address it takes. */
static bool loading_may_hang(void)
{
    void *const functions[] = {(void *)malloc, (void *)calloc, (void *)realloc,
                               (void *)aligned_alloc};
    Dl_info allocator, libc;
    const ElfW(Sym) * symbol;
    for (size_t i = 0; nvgen_tool_is_named() && i < sizeof functions / sizeof *functions; i++)
        if (dladdr1(functions[i], &allocator, (void **)&symbol, RTLD_DL_SYMENT) &&
            !(symbol && symbol->st_shndx == SHN_UNDEF))
            return dladdr((void *)gnu_get_libc_version, &libc) &&
                   allocator.dli_fbase != libc.dli_fbase;
    return false;
}

/* The loader may call a wrapped malloc before libc has an environment to read the tool from. */
bool nvgen_first_call(void (*work)(void *), void *data)
{
    if (!LOAD(constructed) && (!environ || (refused = loading_may_hang())))
        return false;
    if (!LOAD(looked) && nvgen_tool_is_named())
        STORE(nvgen_lock_wants_stack, true);
    uint64_t began = nvgen_own_work_begin();
    bool is_done = nvgen_with_lock(work, data);
    nvgen_own_work_end(began);
    return is_done;
}

static void load_early(void *unused)
{
    (void)unused;
    nvgen_tool_load();
    nvgen_watch_exits();
}

/* The tool's file is opened while its variables are still there, and before the program can have a
 * message waiting in dlerror. The tool itself is started at the first range. */
static void open_early(void *unused)
{
    (void)unused;
    if (looked)
        return;
    nvgen_lock_allow_unhandled_signals();
    open_tool(chosen_backend());
}

/* A constructor is the one moment that is known to be outside the allocator. */
static void prepare_tool(void)
{
    const char *level = nvgen_variable("NVGEN_LEVEL");
    bool loads = !(level && strcasecmp(level, "none") == 0) && loading_may_hang();
    nvgen_first_call(loads ? load_early : open_early, NULL);
    if (loads && refused)
        nvgen_warn("calls that came while the program's allocator may have been starting got no "
                   "range");
}

__attribute__((constructor(102))) static void start(void)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa());
    bool has_variables = nvgen_environment_keep();
    STORE(constructed, true);
    if (!thread)
        return;
    if (has_variables && nvgen_tool_is_named())
        prepare_tool();
    nvgen_runtime_leave(thread);
}

bool nvgen_tool_was_sought(void)
{
    return LOAD(looked);
}
