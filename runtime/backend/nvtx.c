/* Sends ranges to the tool in NVTX_INJECTION64_PATH. */
#include "backend/backend.h"

#include <stdlib.h>
#include <string.h>

/* The tool as `open_tool` found it. Each of these may be null. */
static struct {
    const char *path;
    void *library, *start, *start_extension;
} opened;

#define START_SYMBOL "InitializeInjectionNvtx2"
#define EXTENSION_SYMBOL "InitializeInjectionNvtxExtension"

static void *open_tool(const char *path, nvgen_variable_fn *variable)
{
    (void)variable;
    opened.path = path;
    opened.library = path ? dlopen(path, RTLD_LAZY) : NULL;
    opened.start = opened.library ? dlsym(opened.library, START_SYMBOL) : NULL;
    opened.start_extension = opened.library ? dlsym(opened.library, EXTENSION_SYMBOL) : NULL;
    return opened.library;
}

static void *opened_symbol(void *library, const char *name)
{
    if (!library || library != opened.library)
        return dlsym(library, name);
    return strcmp(name, START_SYMBOL) == 0       ? opened.start
           : strcmp(name, EXTENSION_SYMBOL) == 0 ? opened.start_extension
                                                 : NULL;
}

/* NVTX's headers look for the tool when they are first called. Here they get the answers that
 * `open_tool` has kept. That makes this copy of NVTX unlike the one that a program may have, so
 * its symbols are static, and a link with libnvgen.a does not merge the two. */
#define getenv(name) ((void)(name), opened.path)
#define dlopen(path, flags) ((void)(path), opened.library)
#define dlsym(library, name) opened_symbol(library, name)
#define dlclose(library) ((void)(library))

#include <nvtx3/nvtxDetail/nvtxLinkOnce.h>
#undef NVTX_LINKONCE_DEFINE_GLOBAL
#undef NVTX_LINKONCE_DEFINE_FUNCTION
#define NVTX_LINKONCE_DEFINE_GLOBAL static __attribute__((unused))
#define NVTX_LINKONCE_DEFINE_FUNCTION static __attribute__((unused, noinline))

#include <nvtx3/nvToolsExt.h>

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

#include "backend/payload.h"

/* NVTX's own inline functions would test on every call what the core tests once. */
#define TOOL(function) ((nvgen_fn)NVTX_VERSIONED_IDENTIFIER(nvtxGlobals).function##_impl_fnptr)

typedef nvtxEventAttributes_t attributes;
_Static_assert(sizeof(attributes) <= sizeof(struct nvgen_event), "an event holds NVTX's");

extern struct nvgen_backend nvgen_backend_nvtx;

static const char *tool_path(nvgen_variable_fn *variable)
{
    return variable(sizeof(void *) == 4 ? "NVTX_INJECTION32_PATH" : "NVTX_INJECTION64_PATH");
}

static void load(nvgen_warn_fn *warn)
{
    (void)warn;
    struct nvgen_backend *self = &nvgen_backend_nvtx;
    nvtxInitialize(NULL);
    self->push = (nvgen_begin_fn *)TOOL(nvtxDomainRangePushEx);
    self->pop = (nvgen_end_fn *)TOOL(nvtxDomainRangePop);
    self->mark = (nvgen_begin_fn *)TOOL(nvtxDomainMarkEx);
    self->start = (__typeof__(self->start))TOOL(nvtxDomainRangeStartEx);
    self->end = (__typeof__(self->end))TOOL(nvtxDomainRangeEnd);
}

static void *add_domain(const char *name)
{
    return nvtxDomainCreateA(name);
}

static void *add_label(void *domain, const char *label)
{
    return nvtxDomainRegisterStringA(domain, label);
}

static void add_category(void *domain, uint32_t number, const char *name)
{
    nvtxDomainNameCategoryA(domain, number, name);
}

static void make_event(struct nvgen_event *event, const char *label, void *handle, uint32_t color,
                       uint32_t category)
{
    *(attributes *)event =
        (attributes){.version = NVTX_VERSION,
                     .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                     .category = category,
                     .colorType = NVTX_COLOR_ARGB,
                     .color = color,
                     .messageType = handle ? NVTX_MESSAGE_TYPE_REGISTERED : NVTX_MESSAGE_TYPE_ASCII,
                     .message.ascii = handle ? handle : label};
}

static void attach_size(struct nvgen_event *event, uint64_t bytes)
{
    nvgen_attach_number((attributes *)event, NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, bytes);
}

static uint64_t create_resource(void *domain, const char *label, uint64_t address)
{
    nvtxResourceAttributes_t resource = {.version = NVTX_VERSION,
                                         .size = NVTX_RESOURCE_ATTRIB_STRUCT_SIZE,
                                         .identifierType = NVTX_RESOURCE_TYPE_GENERIC_POINTER,
                                         .identifier.ullValue = address,
                                         .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                         .message.ascii = label};
    return (uintptr_t)nvtxDomainResourceCreate(domain, &resource);
}

static void destroy_resource(void *domain, uint64_t id)
{
    (void)domain;
    nvtxDomainResourceDestroy((nvtxResourceHandle_t)(uintptr_t)id);
}

static void attach_fields(struct nvgen_event *event, const struct nvgen_layout *layout,
                          const nvgen_word *values, struct nvgen_payload *room)
{
    _Static_assert(sizeof(struct nvgen_payload_room) <= sizeof *room, "the parts fit");
    nvgen_attach_payload((attributes *)event, layout, values, (struct nvgen_payload_room *)room);
}

struct nvgen_backend nvgen_backend_nvtx = {.tool_path = tool_path,
                                           .open = open_tool,
                                           .load = load,
                                           .add_domain = add_domain,
                                           .add_label = add_label,
                                           .add_category = add_category,
                                           .add_fields = nvgen_lay_out,
                                           .make_event = make_event,
                                           .attach_fields = attach_fields,
                                           .attach_size = attach_size,
                                           .create_resource = create_resource,
                                           .destroy_resource = destroy_resource};
