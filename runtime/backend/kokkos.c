/* Sends ranges to a Kokkos tool. Such tools keep one stack with no lock, crash on a region before
 * their start or after their end, and abort on one that is open at their end.
 *
 * A tool has one owner, who starts it and ends it. In a Kokkos program that is Kokkos, and before
 * each event nvgen asks it which callbacks are in force. In any other program it is nvgen, which
 * takes the steps of Kokkos::initialize at the first range, and those of Kokkos::finalize at
 * MPI_Finalize or at exit. */
#include "backend/backend.h"
#include "backend/kokkos_mpi.h"
#include "backend/kokkos_search.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Places in Kokkos_Profiling_EventSet, whose layout Kokkos keeps from version to version. */
enum { INIT, FINALIZE, PARSE_ARGS, PUSH = 10, POP, CREATE = 14, START, STOP, DESTROY, MARK };
enum { PROVIDE_INTERFACE = 26, REQUEST_SETTINGS, PLACES_USED, PLACES = 275 };
enum { INTERFACE_VERSION = 20210225, DEEPEST_REGION = 65536, LONGEST_FAULT = 400 };

struct callbacks {
    nvgen_fn at[PLACES];
};

/* Kokkos_Tools_ToolSettings and Kokkos_Tools_ToolProgrammingInterface. */
struct settings {
    bool requires_global_fencing, padding[255];
};

struct interface {
    void (*fence)(uint32_t device);
    nvgen_fn padding[31];
};

/* A linker exports these from a program with a static Kokkos, since they are named here. */
#define IN_KOKKOS(symbol) __asm__("_ZN6Kokkos" symbol) __attribute__((weak, visibility("default")))
bool kokkos_is_initialized(void) IN_KOKKOS("14is_initializedEv");
struct callbacks kokkos_get_callbacks(void) IN_KOKKOS("5Tools12Experimental13get_callbacksEv");
void kokkos_set_finalize(nvgen_fn) IN_KOKKOS("5Tools12Experimental21set_finalize_callbackEPFvvE");

extern struct nvgen_backend nvgen_backend_kokkos;

static nvgen_fn tool[PLACES_USED];
static enum state { WAITING, RUNNING, PAUSED, ENDED } state;
static pthread_t main_thread;
static nvgen_variable_fn *variable;
static nvgen_warn_fn *warn;
static const char *fault; /* why the tool cannot be used, or null */

/* These two are for a tool that nvgen owns. */
static pid_t owner;
static bool tool_links_mpi;

/* The main thread has `depth` ranges open, and the tool got those whose bits are set. */
static size_t depth;
static unsigned char delivered[DEEPEST_REGION / CHAR_BIT];

#define CALL(place, ...) ((void (*)(__typeof__(__VA_ARGS__)))tool[place])(__VA_ARGS__)

__attribute__((constructor(101))) static void note_main_thread(void)
{
    main_thread = pthread_self();
}

static void warn_first(const char *text)
{
    static bool warned;
    if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        warn("%s", text);
}

/* Ends the region at that depth, if the tool has it open. */
static void close_region(size_t level)
{
    unsigned bit = 1U << level % CHAR_BIT;
    if (level >= DEEPEST_REGION || !(delivered[level / CHAR_BIT] & bit))
        return;
    delivered[level / CHAR_BIT] &= ~bit;
    if (tool[POP])
        tool[POP]();
}

/* False if nvgen has stopped before. */
static bool stop_sending(void)
{
    if (__atomic_exchange_n(&state, ENDED, __ATOMIC_RELAXED) == ENDED)
        return false;
    for (size_t level = depth; level--;)
        close_region(level);
    return true;
}

static void finalize(void)
{
    if (stop_sending() && tool[FINALIZE])
        tool[FINALIZE]();
}

/* Kokkos pauses a tool by emptying its callbacks. nvgen's `finalize` stands in for the tool's
 * own among them, so that the regions that are open end first. */
static void follow_kokkos(void)
{
    if (!kokkos_is_initialized()) {
        state = state == WAITING ? WAITING : ENDED;
        return;
    }
    struct callbacks now = kokkos_get_callbacks();
    if (!now.at[INIT] && !now.at[PUSH] && !now.at[START] && !now.at[MARK]) {
        if (state != WAITING)
            state = PAUSED;
        else if (!variable("KOKKOS_PROFILE_LIBRARY"))
            warn_first("Kokkos has no tool at work; an old one reads only KOKKOS_PROFILE_LIBRARY");
        return;
    }
    if (state == WAITING)
        tool[FINALIZE] = now.at[FINALIZE];
    if (now.at[FINALIZE] == tool[FINALIZE])
        kokkos_set_finalize(finalize);
    for (int place = PUSH; place <= MARK; place++)
        tool[place] = now.at[place];
    state = RUNNING;
}

static void finalize_with_mpi(void);

/* A tool that calls MPI after MPI_Finalize aborts the job. */
static void watch_own_tool(void)
{
    if (nvgen_kokkos_has_come()) {
        stop_sending();
        warn("no more ranges for Kokkos: the program has loaded a Kokkos of its own, and the tool "
             "is left to that one");
    } else if (nvgen_mpi_watch(finalize_with_mpi) == NVGEN_MPI_MISSED && tool_links_mpi) {
        state = ENDED;
        warn("the Kokkos tool needs MPI, which ended unnoticed, so the tool reports nothing; give "
             "the thread that calls MPI_Init a range before MPI_Finalize");
    }
}

static void update_state(void)
{
    if (state != ENDED)
        (owner ? watch_own_tool : follow_kokkos)();
}

static void finalize_with_mpi(void)
{
    update_state();
    finalize();
}

/* A child of fork has only a copy of the tool. While MPI runs, a tool that needs it waits for
 * MPI_Finalize: a rank that exits without that has failed, and must not wait for the others. */
static void finalize_at_exit(void)
{
    if (getpid() != owner)
        return;
    update_state();
    if (state != ENDED &&
        !(tool_links_mpi && nvgen_mpi_watch(finalize_with_mpi) == NVGEN_MPI_WATCHED))
        finalize();
}

static bool on_main_thread(void)
{
    if (pthread_self() == main_thread)
        return true;
    warn_first("the Kokkos tool gets no ranges of other threads");
    return false;
}

/* Whether the tool is at work, and has the callbacks at those two places. */
static bool takes(int first, int second)
{
    update_state();
    if (state != RUNNING)
        return false;
    if (!tool[first] || !tool[second])
        warn_first("the Kokkos tool gets no ranges of kinds that it lacks");
    return tool[first] && tool[second];
}

/* What the tool saw begin also ends during a pause, or its stack would stay out of step. */
static bool takes_ends(void)
{
    update_state();
    return state != ENDED;
}

static void push(void *domain, const struct nvgen_event *event)
{
    (void)domain;
    if (!on_main_thread())
        return;
    size_t level = depth++;
    if (level < DEEPEST_REGION && takes(PUSH, POP)) {
        delivered[level / CHAR_BIT] |= 1U << level % CHAR_BIT;
        CALL(PUSH, nvgen_label_of(event));
    }
}

static void pop(void *domain)
{
    (void)domain;
    if (!on_main_thread() || !depth)
        return;
    if (takes_ends())
        close_region(depth - 1);
    depth--;
}

static void mark(void *domain, const struct nvgen_event *event)
{
    (void)domain;
    if (on_main_thread() && takes(MARK, MARK))
        CALL(MARK, nvgen_label_of(event));
}

/* One more than the section's id. */
static uint64_t start(void *domain, const struct nvgen_event *event)
{
    (void)domain;
    uint32_t id = 0;
    if (!on_main_thread() || !takes(CREATE, START))
        return 0;
    ((void (*)(const char *, uint32_t *))tool[CREATE])(nvgen_label_of(event), &id);
    CALL(START, id);
    return (uint64_t)id + 1;
}

static void end(void *domain, uint64_t id)
{
    (void)domain;
    if (!id || !on_main_thread() || !takes_ends())
        return;
    for (int place = STOP; place <= DESTROY; place++)
        if (tool[place])
            CALL(place, (uint32_t)(id - 1));
}

static const char *tool_path(nvgen_variable_fn *read)
{
    const char *path = read("KOKKOS_TOOLS_LIBS");
    path = path && *path ? path : read("KOKKOS_PROFILE_LIBRARY");
    return path && *path ? path : NULL;
}

static bool program_has_kokkos(void)
{
    return kokkos_is_initialized && kokkos_get_callbacks && kokkos_set_finalize;
}

static void find_callbacks(void *library)
{
    static const struct {
        unsigned char place;
        char name[43];
    } callbacks[] = {{INIT, "kokkosp_init_library"},
                     {FINALIZE, "kokkosp_finalize_library"},
                     {PARSE_ARGS, "kokkosp_parse_args"},
                     {PUSH, "kokkosp_push_profile_region"},
                     {POP, "kokkosp_pop_profile_region"},
                     {CREATE, "kokkosp_create_profile_section"},
                     {START, "kokkosp_start_profile_section"},
                     {STOP, "kokkosp_stop_profile_section"},
                     {DESTROY, "kokkosp_destroy_profile_section"},
                     {MARK, "kokkosp_profile_event"},
                     {PROVIDE_INTERFACE, "kokkosp_provide_tool_programming_interface"},
                     {REQUEST_SETTINGS, "kokkosp_request_tool_settings"}};
    for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++)
        tool[callbacks[i].place] = (nvgen_fn)dlsym(library, callbacks[i].name);
}

/* Kokkos loads the first tool of a list, and with these flags. A tool that is there already belongs
 * to someone else. */
static void *open_tool(const char *path, nvgen_variable_fn *read)
{
    static char message[LONGEST_FAULT];
    static bool kokkos_is_hidden;
    static void *library;
    variable = read;
    fault = path ? NULL : "KOKKOS_TOOLS_LIBS is not set, nor KOKKOS_PROFILE_LIBRARY";
    if (!path || program_has_kokkos())
        return NULL;
    char first[PATH_MAX];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(path, ";"), path);
    kokkos_is_hidden = kokkos_is_hidden || nvgen_kokkos_has_come();
    void *loaded = dlopen(first, RTLD_LAZY | RTLD_NOLOAD);
    if (kokkos_is_hidden || (loaded && loaded != library)) {
        fault = "the program hides its Kokkos; link it with libnvgen or -rdynamic";
        return NULL;
    }
    library = dlopen(first, RTLD_NOW | RTLD_GLOBAL);
    if (!library) {
        snprintf(message, sizeof message, "%s", dlerror());
        fault = message;
        return NULL;
    }
    nvgen_kokkos_pass_over();
    find_callbacks(library);
    tool_links_mpi = dlsym(library, "PMPI_Finalized");
    nvgen_mpi_find();
    return library;
}

/* With no Kokkos there is no kernel to wait for. */
static void fence_nothing(uint32_t device)
{
    (void)device;
}

/* The tool gets the words of KOKKOS_TOOLS_ARGS, or else the program's name. */
static void give_arguments(void)
{
    const char *given = variable("KOKKOS_TOOLS_ARGS");
    char *text = strdup(given ? given : program_invocation_name), *rest = NULL;
    char **words = text ? (char **)calloc(strlen(text) / 2 + 2, sizeof *words) : NULL;
    int count = 0;
    while (words && (words[count] = strtok_r(count ? NULL : text, " \t", &rest)))
        count++;
    if (count)
        ((void (*)(int, char **))tool[PARSE_ARGS])(count, words);
    free((void *)words);
    free(text);
}

/* The calls, their order and their arguments are those of Kokkos::Tools::initialize. */
static void start_tool(void)
{
    static struct settings settings;
    settings.requires_global_fencing = true;
    if (tool[INIT])
        ((void (*)(int, uint64_t, uint32_t, void *))tool[INIT])(0, INTERFACE_VERSION, 0, NULL);
    if (tool[REQUEST_SETTINGS])
        ((void (*)(uint32_t, struct settings *))tool[REQUEST_SETTINGS])(1, &settings);
    if (tool[PROVIDE_INTERFACE])
        ((void (*)(uint32_t, struct interface))tool[PROVIDE_INTERFACE])(
            1, (struct interface){.fence = fence_nothing});
    if (tool[PARSE_ARGS])
        give_arguments();
    nvgen_kokkos_pass_over();
    owner = getpid();
    state = RUNNING;
    atexit(finalize_at_exit);
}

static void load(nvgen_warn_fn *warn_of)
{
    struct nvgen_backend *self = &nvgen_backend_kokkos;
    warn = warn_of;
    if (!fault && !program_has_kokkos()) {
        if (nvgen_kokkos_has_come())
            fault = "the program has loaded a Kokkos of its own, and the tool is left to that one";
        else if (tool_links_mpi && nvgen_mpi_has_ended())
            fault = "the tool needs MPI, and the first range comes after MPI_Finalize";
        else
            start_tool();
    }
    if (fault) {
        warn("no ranges for Kokkos: %s", fault);
        return;
    }
    self->push = push;
    self->pop = pop;
    self->mark = mark;
    self->start = start;
    self->end = end;
}

struct nvgen_backend nvgen_backend_kokkos = {
    .tool_path = tool_path, .open = open_tool, .load = load, .make_event = nvgen_make_label_event};
