#include "core/startup.h"

#include "core/environment.h"
#include "core/lock.h"
#include "core/own_time.h"
#include "core/tool.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static bool constructed, refused;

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
    if (!nvgen_tool_was_sought() && nvgen_tool_is_named())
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
    nvgen_tool_open();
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
