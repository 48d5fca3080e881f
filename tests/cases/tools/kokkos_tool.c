/* A Kokkos tool that prints what it receives, and aborts where real ones crash or abort. */
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

static enum { NEW, RUNNING, ENDED } state;
static int depth;

static void show(const char *label, const char *sign)
{
    assert(state == RUNNING && gettid() == getpid());
    printf("%s%s", label, sign);
}

void kokkosp_init_library(int order, uint64_t version, uint32_t devices, void *information)
{
    assert(state == NEW && !order && version >= 20210225 && !devices && !information);
    state = RUNNING;
    show("", "<");
}

#ifdef WHOLE_START
struct settings {
    bool requires_global_fencing, padding[255];
};

struct interface {
    void (*fence)(uint32_t device);
    void (*padding[31])(void);
};

void kokkosp_request_tool_settings(uint32_t count, struct settings *settings)
{
    assert(count == 1 && settings->requires_global_fencing);
    settings->requires_global_fencing = false;
    show("settings", ",");
}

void kokkosp_provide_tool_programming_interface(uint32_t count, struct interface interface)
{
    assert(count == 1);
    interface.fence(0);
    show("interface", ",");
}

void kokkosp_parse_args(int count, char **words)
{
    assert(!words[count]);
    for (int i = 0; i < count; i++)
        show(words[i], ",");
}
#endif

void kokkosp_finalize_library(void)
{
    assert(!depth);
#ifdef WITH_MPI
    int began = 0, ranks = 1;
    MPI_Initialized(&began);
    if (began)
        MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("ranks=%d", ranks);
#endif
    show("", ">");
    state = ENDED;
}

void kokkosp_push_profile_region(const char *label)
{
    depth++;
    show(label, "(");
}

void kokkosp_pop_profile_region(void)
{
    depth--;
    assert(depth >= 0);
    show("", ")");
}

#ifndef REGIONS_ONLY
static uint32_t sections;

void kokkosp_profile_event(const char *label)
{
    show("!", label);
}

void kokkosp_create_profile_section(const char *label, uint32_t *id)
{
    *id = sections++;
    show(label, "");
}

void kokkosp_start_profile_section(uint32_t id)
{
    assert(id + 1 == sections);
    show("", "{");
}

void kokkosp_stop_profile_section(uint32_t id)
{
    assert(id + 1 == sections);
    show("", "}");
}

void kokkosp_destroy_profile_section(uint32_t id)
{
    sections--;
    assert(id == sections);
}
#endif
