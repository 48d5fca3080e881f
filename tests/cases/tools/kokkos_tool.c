/* A Kokkos tool that prints what it receives, and aborts where real ones crash or abort. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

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

void kokkosp_finalize_library(void)
{
    assert(!depth);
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
