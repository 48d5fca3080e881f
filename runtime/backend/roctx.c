/* Sends ranges to AMD's ROCTx, which takes labels alone. */
#include "backend/backend.h"

#include <string.h>

extern struct nvgen_backend nvgen_backend_roctx;

static int (*roctx_push)(const char *label);
static nvgen_end_fn *roctx_pop;
static void (*roctx_mark)(const char *label);
static uint64_t (*roctx_start)(const char *label);
static void (*roctx_stop)(uint64_t id);

static void push(void *domain, const struct nvgen_event *event)
{
    (void)domain;
    roctx_push(nvgen_label_of(event));
}

static void mark(void *domain, const struct nvgen_event *event)
{
    (void)domain;
    roctx_mark(nvgen_label_of(event));
}

static uint64_t start(void *domain, const struct nvgen_event *event)
{
    (void)domain;
    return roctx_start(nvgen_label_of(event));
}

static void end(void *domain, uint64_t id)
{
    (void)domain;
    roctx_stop(id);
}

/* The first, with no name, is what the process already has: its profiler listens to that one. */
static const char libraries[] = "\0librocprofiler-sdk-roctx.so.1\0librocprofiler-sdk-roctx.so"
                                "\0libroctx64.so.4\0libroctx64.so";

static void *library;

static void *open_tool(const char *path, nvgen_variable_fn *variable)
{
    (void)path, (void)variable;
    for (const char *name = libraries; name < libraries + sizeof libraries;
         name += strlen(name) + 1)
        if ((library = dlopen(name, RTLD_NOW)) &&
            (roctx_push = dlsym(library, "roctxRangePushA")) &&
            (roctx_pop = dlsym(library, "roctxRangePop")) &&
            (roctx_mark = dlsym(library, "roctxMarkA")) &&
            (roctx_start = dlsym(library, "roctxRangeStartA")) &&
            (roctx_stop = dlsym(library, "roctxRangeStop")))
            return library;
    return library = NULL;
}

/* A ROCTx that was missing at the start may have come with a plugin since. */
static void load(nvgen_warn_fn *warn)
{
    struct nvgen_backend *self = &nvgen_backend_roctx;
    if (!library) {
        open_tool(NULL, NULL);
        nvgen_forget_dlerror();
    }
    if (!library) {
        warn("no ranges: ROCTx is missing; add ROCm's lib to LD_LIBRARY_PATH");
        return;
    }
    self->push = push;
    self->pop = roctx_pop;
    self->mark = mark;
    self->start = start;
    self->end = end;
}

struct nvgen_backend nvgen_backend_roctx = {
    .open = open_tool, .load = load, .make_event = nvgen_make_label_event};
