/* Sends ranges to a Kokkos tool. Such tools keep one stack with no lock, crash on a region before
 * their start or after their end, and abort on one that is open at their end. */
#include "backend/backend.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Places in Kokkos_Profiling_EventSet, whose layout Kokkos keeps from version to version. */
enum { INIT, FINALIZE, PUSH = 10, POP, CREATE = 14, START, STOP, DESTROY, MARK, CALLBACKS = 275 };
enum { INTERFACE_VERSION = 20210225 };

struct callbacks {
    nvgen_fn at[CALLBACKS];
};

/* A linker exports these from a program with a static Kokkos, since they are named here. */
#define IN_KOKKOS(symbol) __asm__("_ZN6Kokkos" symbol) __attribute__((weak, visibility("default")))
bool kokkos_is_initialized(void) IN_KOKKOS("14is_initializedEv");
struct callbacks kokkos_get_callbacks(void) IN_KOKKOS("5Tools12Experimental13get_callbacksEv");
void kokkos_set_finalize(nvgen_fn) IN_KOKKOS("5Tools12Experimental21set_finalize_callbackEPFvvE");

extern struct nvgen_backend nvgen_backend_kokkos;

static struct callbacks tool;
static enum { WAITING, RUNNING, ENDED } state;
static pthread_t main_thread;
static size_t open_regions;
static nvgen_warn_fn *warn_once;

#define CALL(place, ...) ((void (*)(__typeof__(__VA_ARGS__)))tool.at[place])(__VA_ARGS__)

__attribute__((constructor(101))) static void note_main_thread(void)
{
    main_thread = pthread_self();
}

static void finalize(void)
{
    state = ENDED;
    for (; open_regions; open_regions--)
        tool.at[POP]();
    if (tool.at[FINALIZE])
        tool.at[FINALIZE]();
}

static void warn_first(const char *text)
{
    nvgen_warn_fn *warn = __atomic_exchange_n(&warn_once, NULL, __ATOMIC_RELAXED);
    if (warn)
        warn("%s", text);
}

/* Whether the tool takes the call at that place, here and now. */
static bool takes(int place)
{
    if (pthread_self() == main_thread) {
        if (state == WAITING && kokkos_is_initialized()) {
            tool = kokkos_get_callbacks();
            if (tool.at[INIT] || tool.at[PUSH]) { /* not while the program has paused its tool */
                kokkos_set_finalize(finalize);
                state = RUNNING;
            } else if (!getenv("KOKKOS_PROFILE_LIBRARY")) {
                warn_first(
                    "Kokkos has no tool at work; an old one reads only KOKKOS_PROFILE_LIBRARY");
            }
        }
        if (state != RUNNING)
            return false;
        if (tool.at[place])
            return true;
    }
    warn_first("the Kokkos tool gets no ranges of other threads, or of kinds that it lacks");
    return false;
}

static void push(void *domain, const struct nvgen_event *event)
{
    (void)domain;
    if (takes(POP) && takes(PUSH)) {
        open_regions++;
        CALL(PUSH, nvgen_label_of(event));
    }
}

/* Those that the tool did not get are outside all that it did. */
static void pop(void *domain)
{
    (void)domain;
    if (pthread_self() == main_thread && open_regions) {
        open_regions--;
        tool.at[POP]();
    }
}

static void mark(void *domain, const struct nvgen_event *event)
{
    (void)domain;
    if (takes(MARK))
        CALL(MARK, nvgen_label_of(event));
}

/* One more than the section's id. */
static uint64_t start(void *domain, const struct nvgen_event *event)
{
    (void)domain;
    uint32_t id = 0;
    if (!takes(CREATE) || !takes(START))
        return 0;
    ((void (*)(const char *, uint32_t *))tool.at[CREATE])(nvgen_label_of(event), &id);
    CALL(START, id);
    return (uint64_t)id + 1;
}

static void end(void *domain, uint64_t id)
{
    (void)domain;
    for (int place = STOP; id && place <= DESTROY && takes(place); place++)
        CALL(place, (uint32_t)(id - 1));
}

static const char *tool_path(void)
{
    const char *path = getenv("KOKKOS_TOOLS_LIBS");
    path = path && *path ? path : getenv("KOKKOS_PROFILE_LIBRARY");
    return path && *path ? path : NULL;
}

/* Looks in the first object, the program, for a part of one of Kokkos' messages, other than `text`
 * itself. libc's searches would have AddressSanitizer check the gaps between the program's
 * constants. */
__attribute__((no_sanitize_address)) static int find_kokkos(struct dl_phdr_info *object,
                                                            size_t size, void *unused)
{
    (void)size, (void)unused;
    static const char text[] = "KokkosP lib";
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        const char *at = (const char *)(object->dlpi_addr + part->p_vaddr), *match = text;
        bool is_constant = part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R;
        for (size_t left = is_constant ? part->p_filesz : 0; left; left--, at++)
            if (!*(match = *at == *match && at != match ? match + 1 : text))
                return 1;
    }
    return -1;
}

/* In a program with no Kokkos. Gives what went wrong. */
static const char *start_tool(const char *path)
{
    static const char names[] =
        "kokkosp_init_library\0kokkosp_finalize_library\0\0\0\0\0\0\0\0\0"
        "kokkosp_push_profile_region\0kokkosp_pop_profile_region\0\0\0"
        "kokkosp_create_profile_section\0kokkosp_start_profile_section\0"
        "kokkosp_stop_profile_section\0kokkosp_destroy_profile_section\0kokkosp_profile_event";
    char first[PATH_MAX];
    size_t length = 0;
    for (; length < sizeof first - 1 && path[length] && path[length] != ';'; length++)
        first[length] = path[length];
    first[length] = '\0';
    if (dlopen(first, RTLD_LAZY | RTLD_NOLOAD) || dl_iterate_phdr(find_kokkos, NULL) > 0)
        return "the program hides its Kokkos; link it with libnvgen or -rdynamic";
    void *library = dlopen(first, RTLD_NOW);
    if (!library)
        return dlerror();
    const char *name = names;
    for (int place = 0; place <= MARK; place++, name += strlen(name) + 1)
        tool.at[place] = (nvgen_fn)dlsym(library, name);
    if (tool.at[INIT])
        ((void (*)(int, uint64_t, uint32_t, void *))tool.at[INIT])(0, INTERFACE_VERSION, 0, NULL);
    state = RUNNING;
    atexit(finalize);
    return NULL;
}

static void load(nvgen_warn_fn *warn)
{
    struct nvgen_backend *self = &nvgen_backend_kokkos;
    const char *path = tool_path();
    const char *fault = !path ? "KOKKOS_TOOLS_LIBS is not set, nor KOKKOS_PROFILE_LIBRARY"
                        : kokkos_is_initialized && kokkos_get_callbacks ? NULL
                                                                        : start_tool(path);
    if (fault) {
        warn("no ranges for Kokkos: %s", fault);
        return;
    }
    warn_once = warn;
    self->push = push;
    self->pop = pop;
    self->mark = mark;
    self->start = start;
    self->end = end;
}

struct nvgen_backend nvgen_backend_kokkos = {
    .tool_path = tool_path, .load = load, .make_event = nvgen_make_label_event};
