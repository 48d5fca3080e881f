/* What the core asks of a back end. NAME.c here defines nvgen_backend_NAME, and the Makefile lists
 * them. A file NAME_PART.c is a part of that back end. */
#ifndef NVGEN_BACKEND_H
#define NVGEN_BACKEND_H

#include "backend/format.h"
#include "nvgen_call.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_FIELDS = NVGEN_MOST_FIELDS, LONGEST_TEXT = NVGEN_LONGEST_TEXT };

/* A range's label, colour and payload, in the back end's own form. It may be copied. */
struct nvgen_event {
    _Alignas(uint64_t) unsigned char bytes[48];
};

/* Room for what an event's payload points to while the tool is being called. */
struct nvgen_payload {
    _Alignas(uint64_t) unsigned char bytes[MOST_FIELDS * (LONGEST_TEXT + 32)];
};

typedef void nvgen_begin_fn(void *domain, const struct nvgen_event *event);
typedef void nvgen_end_fn(void *domain);

struct nvgen_layout;
typedef void nvgen_attach_fn(struct nvgen_event *event, const struct nvgen_layout *layout,
                             const nvgen_word *values, struct nvgen_payload *room);

/* One line on stderr. */
typedef void nvgen_warn_fn(const char *format, ...);

/* Stands for getenv: it also knows what the program has removed from its environment. */
typedef const char *nvgen_variable_fn(const char *name);

/* Leaves the program no message of a failed dlopen or dlsym. The call after the message frees it.
 */
static inline void nvgen_forget_dlerror(void)
{
    while (dlerror())
        continue;
}

/* Only `load` and `make_event` are needed. */
struct nvgen_backend {
    /* The file of the tool that the user has named, or null. */
    const char *(*tool_path)(nvgen_variable_fn *variable);

    /* Makes all calls of dlopen and dlsym, and calls nothing in the tool. Gives its handle, or
     * null. This comes at the process's start, since a later call would discard a message that the
     * program has yet to read with dlerror. It comes again if the program names another tool. The
     * path is that of `tool_path`, and stays. */
    void *(*open)(const char *path, nvgen_variable_fn *variable);

    /* At the first range: starts the tool, and sets those of the next five that it takes. They are
     * on the fast path, so they should be the tool's own functions. */
    void (*load)(nvgen_warn_fn *warn);
    nvgen_begin_fn *push, *mark;
    nvgen_end_fn *pop;
    uint64_t (*start)(void *domain, const struct nvgen_event *event);
    void (*end)(void *domain, uint64_t id);

    /* Once for each name, one thread at a time. The text stays, and a handle may be null. */
    void *(*add_domain)(const char *name);
    void *(*add_label)(void *domain, const char *label);
    void (*add_category)(void *domain, uint32_t number, const char *name);

    /* Values will come `stride` words apart. A field of a type beyond NVGEN_FIELD_TEXT is left out.
     */
    const struct nvgen_layout *(*add_fields)(void *domain, const struct nvgen_field *fields,
                                             size_t stride, nvgen_allocate_fn *allocate);

    /* `handle` is what add_label gave, or null. */
    void (*make_event)(struct nvgen_event *event, const char *label, void *handle, uint32_t color,
                       uint32_t category);
    nvgen_attach_fn *attach_fields;
    void (*attach_size)(struct nvgen_event *event, uint64_t bytes);

    uint64_t (*create_resource)(void *domain, const char *label, uint64_t address);
    void (*destroy_resource)(void *domain, uint64_t id);
};

/* `make_event` for a tool that takes labels alone. */
static inline void nvgen_make_label_event(struct nvgen_event *event, const char *label,
                                          void *handle, uint32_t color, uint32_t category)
{
    (void)handle, (void)color, (void)category;
    __builtin_memcpy(event->bytes, (const void *)&label, sizeof label);
}

static inline const char *nvgen_label_of(const struct nvgen_event *event)
{
    const char *label;
    __builtin_memcpy((void *)&label, event->bytes, sizeof label);
    return label;
}

#endif
