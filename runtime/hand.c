/* Ranges by hand. Their names may differ from call to call, so each call looks its label up. */
#include "nvgen.h"

#include "function.h"
#include "guard.h"
#include "lock.h"
#include "open.h"
#include "scope.h"
#include "settings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Each registered label costs memory for good, here and in the tool. Later ones go as text. */
enum { LONGEST_LABEL = 2048, MOST_REGISTERED = 16384 };

static char id_space, handle_space;

/* A range whose attributes carry its label as text; or, if that is registered, the finished one. */
struct event {
    const struct nvgen_range *range;
    nvtxEventAttributes_t attributes;
    char label[LONGEST_LABEL];
};

static const struct nvgen_range *find_range(const char *domain, const char *label, int kind)
{
    static unsigned registered;
    const struct nvgen_range *range = nvgen_range_known(domain, label, kind);
    if (range || (label && LOAD(registered) >= MOST_REGISTERED) || !nvgen_lock())
        return range;
    range = nvgen_range_named(kind, 0, domain, label, "");
    STORE(registered, registered + 1);
    nvgen_unlock();
    return range;
}

/* False if the range is off. The label is in the event already. */
static bool prepare(struct event *event, const char *lib, int kind, bool may_register)
{
    if (!nvgen_settings_filter(event->label))
        return false;
    event->range = may_register ? find_range(lib, event->label, kind) : NULL;
    bool as_text = !event->range;
    if (as_text)
        event->range = find_range(lib, NULL, kind);
    if (!event->range)
        return false;
    event->attributes = event->range->attributes;
    if (as_text) {
        event->attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
        event->attributes.message.ascii = event->label;
        event->attributes.color = nvgen_automatic_color(event->label);
    }
    return true;
}

static const char *library_of(const char *lib)
{
    return lib ? lib : "nvgen";
}

static void make_label(struct event *event, const struct nvgen_request *request)
{
    const char *lib = library_of(request->lib);
    size_t length = strnlen(lib, LONGEST_LABEL / 2);
    memcpy(mempcpy(event->label, lib, length), "::", sizeof "::");
    length += strlen("::");
    size_t room = LONGEST_LABEL - length;
    if (request->name)
        *(char *)mempcpy(event->label + length, request->name, strnlen(request->name, room - 1)) =
            '\0';
    else
        nvgen_function_label(event->label + length, room, lib, request->function);
}

static uint64_t push(const struct event *event, int what, uintptr_t stack, uintptr_t place)
{
    struct nvgen_thread *thread = nvgen_thread();
    if (!thread)
        return 0;
    uintptr_t position = nvgen_scope_position(thread, stack, what == NVGEN_ASK_PUSH ? place : 0);
    if (what == NVGEN_ASK_OWNED)
        position = nvgen_owned_position(thread);
    return nvgen_thread_open_with(thread, event->range, &event->attributes, position)
               ? nvgen_scope_token(thread, thread->top, place)
               : 0;
}

static void start(const struct event *event, const void *space, uint64_t key)
{
    nvgen_open_start((struct nvgen_key){space, key}, event->range->domain, &event->attributes);
}

static uint64_t new_handle(void)
{
    static uint64_t handles;
    return __atomic_add_fetch(&handles, 1, __ATOMIC_RELAXED);
}

static uint64_t create_resource(const struct event *event, uint64_t address)
{
    nvtxResourceAttributes_t attributes = {.version = NVTX_VERSION,
                                           .size = NVTX_RESOURCE_ATTRIB_STRUCT_SIZE,
                                           .identifierType = NVTX_RESOURCE_TYPE_GENERIC_POINTER,
                                           .identifier.ullValue = address,
                                           .messageType = event->attributes.messageType,
                                           .message = event->attributes.message};
    nvtxDomainHandle_t domain = event->range->domain;
    uint64_t handle = new_handle();
    nvgen_open_add((struct nvgen_key){&handle_space, handle},
                   (struct nvgen_open){
                       domain, (uintptr_t)nvtxDomainResourceCreate(domain, &attributes), true});
    return handle;
}

/* Beyond what the macros ask. */
enum { ASK_HANDLE = 64, ASK_RESOURCE, ASK_RELEASE };

/* What a place in the code asked for last, so that it need not build and look up its label again.
 */
struct nvgen_recent {
    const struct nvgen_range *range;
    bool is_function;
    char lib[39], name[208];
};

enum { RECENT = 64 };

static inline struct nvgen_recent *recent_in(const struct nvgen_thread *thread, uintptr_t place)
{
    return thread->recent ? &thread->recent[(place ^ place >> 6) % RECENT] : NULL;
}

static struct nvgen_recent *recent_at(uintptr_t place)
{
    struct nvgen_thread *thread = nvgen_thread();
    if (thread && !thread->recent)
        thread->recent = nvgen_allocate(&thread->arena, RECENT * sizeof *thread->recent);
    return thread ? recent_in(thread, place) : NULL;
}

static inline bool is_same(const struct nvgen_recent *recent, const struct nvgen_request *request,
                           int kind)
{
    return recent && recent->range && recent->range->kind == kind &&
           recent->is_function == !request->name &&
           strcmp(recent->name, request->name ? request->name : request->function) == 0 &&
           strcmp(recent->lib, library_of(request->lib)) == 0;
}

static bool prepare_request(struct event *event, const struct nvgen_request *request, int kind,
                            uintptr_t place)
{
    const char *lib = library_of(request->lib),
               *name = request->name ? request->name : request->function;
    struct nvgen_recent *recent = recent_at(place);
    if (is_same(recent, request, kind)) {
        event->range = recent->range;
        event->attributes = recent->range->attributes;
        return true;
    }
    make_label(event, request);
    if (!prepare(event, lib, kind, request->function))
        return false;
    if (recent && event->attributes.message.ascii != event->label &&
        strlen(lib) < sizeof recent->lib && strlen(name) < sizeof recent->name) {
        recent->range = event->range;
        recent->is_function = !request->name;
        memcpy(recent->lib, lib, strlen(lib) + 1);
        memcpy(recent->name, name, strlen(name) + 1);
    }
    return true;
}

static uint64_t begin(const struct nvgen_request *request, int what, uintptr_t stack,
                      uintptr_t place)
{
    int kind = what == NVGEN_ASK_MARK    ? NVGEN_KIND_MARK
               : what >= NVGEN_ASK_START ? NVGEN_KIND_UNIQUE
                                         : NVGEN_KIND_SCOPED;
    struct event event;
    if (what == ASK_RESOURCE) {
        make_label(&event, request);
        return prepare(&event, library_of(request->lib), kind, false)
                   ? create_resource(&event, request->id)
                   : 0;
    }
    if (!prepare_request(&event, request, kind, place))
        return 0;
    if (kind == NVGEN_KIND_SCOPED)
        return push(&event, what, stack, place);
    if (what == ASK_HANDLE) {
        uint64_t handle = new_handle();
        start(&event, &handle_space, handle);
        return handle;
    }
    if (what == NVGEN_ASK_MARK) {
        nvtxDomainMarkEx(event.range->domain, &event.attributes);
    } else {
        if (!LOAD(nvgen_ids_in_use))
            STORE(nvgen_ids_in_use, 1);
        start(&event, &id_space, request->id);
    }
    return 0;
}

__attribute__((noinline)) static uint64_t request_slowly(const struct nvgen_request *request,
                                                         void *stack, void *place)
{
    int what = (int)request->what;
    if (what >= NVGEN_ASK_BEFORE && what <= NVGEN_ASK_FINISH)
        return nvgen_guard_request(request, (uintptr_t)stack, (uintptr_t)place);
    if (!nvgen_busy_begin((uintptr_t)stack))
        return 0;
    int saved = errno;
    uint64_t answer = 0;
    if (what == NVGEN_ASK_DECIDE)
        answer = (uint64_t)nvgen_decided_threshold();
    else if (what == NVGEN_ASK_END || what == ASK_RELEASE)
        nvgen_open_end(
            (struct nvgen_key){what == ASK_RELEASE ? &handle_space : &id_space, request->id}, 0);
    else
        answer = begin(request, what, (uintptr_t)stack, (uintptr_t)place);
    errno = saved;
    nvgen_busy_end();
    return answer;
}

/* strcmp may be wrapped, so it runs on a busy thread. */
static inline uint64_t push_again(const struct nvgen_request *request, uintptr_t stack,
                                  uintptr_t place)
{
    if (UNLIKELY(nvgen_busy))
        return 0;
    nvgen_busy = stack;
    SIGNAL_FENCE();
    const struct nvgen_thread *thread = nvgen_local.thread;
    const struct nvgen_recent *recent = recent_in(thread, place);
    const struct nvgen_range *range =
        is_same(recent, request, NVGEN_KIND_SCOPED) ? recent->range : NULL;
    nvgen_busy_end();
    return range ? nvgen_scope_push_quickly(range, stack, place, request->what == NVGEN_ASK_OWNED)
                 : 0;
}

uint64_t nvgen_request_from(const struct nvgen_request *request, void *stack, void *place)
{
    if (request->what == NVGEN_ASK_POP) {
        nvgen_guard_leave_from(request->id, stack);
        return 0;
    }
    uint64_t token = request->what == NVGEN_ASK_PUSH || request->what == NVGEN_ASK_OWNED
                         ? push_again(request, (uintptr_t)stack, (uintptr_t)place)
                         : 0;
    return token ? token : request_slowly(request, stack, place);
}

__attribute__((noinline)) uint64_t nvgen_request_here(const struct nvgen_request *request)
{
    return nvgen_request_from(request, __builtin_dwarf_cfa(), __builtin_return_address(0));
}

const char *nvgen_format(const char *format, ...)
{
    if (!nvgen_busy_begin((uintptr_t)__builtin_frame_address(0)))
        return NULL;
    int saved = errno;
    char *text = nvgen_thread_text();
    errno = saved; /* for %m */
    va_list arguments;
    va_start(arguments, format);
    if (text)
        vsnprintf(text, THREAD_TEXT_SIZE, format, arguments);
    va_end(arguments);
    errno = saved;
    nvgen_busy_end();
    return text;
}

uint64_t nvgen_range_start(const char *lib, int level, const char *name)
{
    return NVGEN_WHEN_ON(
        level, nvgen_request_here(&(struct nvgen_request){ASK_HANDLE, lib, name, "range", 0}));
}

void nvgen_range_end(uint64_t range)
{
    if (range)
        nvgen_request_here(&(struct nvgen_request){.what = ASK_RELEASE, .id = range});
}

uint64_t nvgen_resource_create(const char *lib, const char *name, const void *address)
{
    return NVGEN_WHEN_ON(NVGEN_LEVEL_USER,
                         nvgen_request_here(&(struct nvgen_request){
                             ASK_RESOURCE, lib, name, "resource", (uintptr_t)address}));
}

void nvgen_resource_destroy(uint64_t resource)
{
    nvgen_range_end(resource);
}
