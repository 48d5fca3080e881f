#include "core/tool.h"

#include "core/lock.h"
#include "core/settings.h"
#include "core/thread.h"
#include "nvgen_hand.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define BACKEND(name) extern struct nvgen_backend nvgen_backend_##name;
NVGEN_BACKENDS
#undef BACKEND

const struct nvgen_backend *nvgen_tool;
int nvgen_threshold = NVGEN_UNDECIDED;
static bool looked, constructed, refused;

/* Null if NVGEN_TO is no back end's name. */
static const struct nvgen_backend *chosen_backend(void)
{
    const char *asked = getenv("NVGEN_TO");
    if (!asked || !*asked)
        asked =
            !nvgen_backend_nvtx.tool_path() && nvgen_backend_kokkos.tool_path() ? "kokkos" : "nvtx";
#define BACKEND(name) strcasecmp(asked, #name) == 0 ? &nvgen_backend_##name:
    return NVGEN_BACKENDS NULL;
}

bool nvgen_tool_is_named(void)
{
    const struct nvgen_backend *backend = chosen_backend();
    return (backend && backend != &nvgen_backend_nvtx) || nvgen_backend_nvtx.tool_path();
}

bool nvgen_tool_load(void)
{
    if (looked)
        return nvgen_tool;
    const struct nvgen_backend *backend = chosen_backend();
    if (!backend) {
        nvgen_warn("NVGEN_TO=%.100s is not nvtx, kokkos or roctx; using nvtx", getenv("NVGEN_TO"));
        backend = &nvgen_backend_nvtx;
    }
    if (nvgen_tool_is_named())
        nvgen_lock_allow_unhandled_signals();
    backend->load(nvgen_warn);
    if (backend->tool_path && backend->tool_path())
        nvgen_meet_recorder(backend->tool_path());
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
    return nvgen_with_lock(work, data);
}

static void load_early(void *unused)
{
    (void)unused;
    nvgen_tool_load();
    nvgen_watch_exits();
}

/* A constructor is the one moment that is known to be outside the allocator. */
__attribute__((constructor(102))) static void start(void)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa());
    const char *level = getenv("NVGEN_LEVEL");
    STORE(constructed, true);
    if (thread && !(level && strcasecmp(level, "none") == 0) && loading_may_hang()) {
        nvgen_first_call(load_early, NULL);
        if (refused)
            nvgen_warn("calls that came while the program's allocator may have been starting got "
                       "no range");
    }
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
        nvgen_first_call(decide, NULL);
    int threshold = LOAD(nvgen_threshold);
    return threshold == NVGEN_UNDECIDED ? NVGEN_LEVEL_NONE : threshold;
}
