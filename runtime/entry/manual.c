/* Ranges by hand, whose names may differ from call to call, and the rest of nvgen.h. */
#include "nvgen.h"

#include "core/level.h"
#include "core/lock.h"
#include "core/scope.h"
#include "core/settings.h"
#include "core/site.h"
#include "core/slots.h"
#include "core/spans.h"
#include "core/startup.h"
#include "core/tool.h"
#include "entry/function_name.h"
#include "entry/rehearsal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Each record costs memory for good, here and in the tool. Later labels go as text. */
enum { MOST_RECORDS = 16384 };

/* Beyond what the macros ask. */
enum { ASK_HANDLE = 64, ASK_RESOURCE, ASK_RELEASE };

/* What a label is made from. A record's `own` holds a copy. */
struct names {
    const char *lib, *name;
    bool is_function;
    int kind;
};

/* In one of the thread's buffers; or null. */
static const char *label_for(struct nvgen_thread *thread, const struct names *names)
{
    char *label = nvgen_thread_text(thread);
    if (!label)
        return NULL;
    char *rest =
        mempcpy(mempcpy(label, names->lib, strnlen(names->lib, THREAD_TEXT_SIZE / 2)), "::", 2);
    size_t room = THREAD_TEXT_SIZE - (size_t)(rest - label);
    if (names->is_function)
        nvgen_function_label(rest, room, names->lib, names->name);
    else
        *(char *)mempcpy(rest, names->name, strnlen(names->name, room - 1)) = '\0';
    return label;
}

struct search {
    const struct names *names;
    uint64_t key;
    struct nvgen_site_record *record;
};

static unsigned records;

static void add_record(void *data)
{
    struct search *search = data;
    const struct names *names = search->names;
    const char *label = names->name ? label_for(nvgen_thread(), names) : NULL;
    struct nvgen_description description = {
        .kind = names->kind, .label = label, .domain = names->lib, .category = ""};
    search->record = label || !names->name ? nvgen_site_add(search->key, &description) : NULL;
    if (search->record && search->record->on)
        nvgen_note_way(search->record->on, WAY_GUARD);
    struct names *copy = label && search->record && !search->record->own
                             ? nvgen_locked_allocate(sizeof *copy)
                             : NULL;
    if (!copy)
        return;
    *copy = (struct names){nvgen_copy(&nvgen_locked_arena, names->lib),
                           nvgen_copy(&nvgen_locked_arena, names->name), names->is_function,
                           names->kind};
    if (copy->lib && copy->name)
        STORE(search->record->own, copy);
    STORE(records, records + 1);
}

/* With no name, the record is the domain's, for labels that go as text. */
static const struct nvgen_site_record *find_record(const struct names *names, bool may_add)
{
    uint64_t key = nvgen_key_of_text((uint64_t)names->kind << 1 | names->is_function, names->lib);
    struct search search = {names, names->name ? nvgen_key_of_text(key, names->name) : key, NULL};
    if (!(search.record = nvgen_site_find(search.key)) && may_add)
        nvgen_first_call(add_record, &search);
    return search.record;
}

static const struct nvgen_site_record *record_for(const struct names *names, nvgen_cell *cell,
                                                  bool is_constant)
{
    nvgen_cell held = cell ? LOAD(*cell) : 0;
    const struct nvgen_site_record *record =
        held > NVGEN_CELL_OFF ? (const struct nvgen_site_record *)held : NULL;
    const struct names *known = record ? LOAD(record->own) : NULL;
    if (known && known->is_function == names->is_function && known->kind == names->kind &&
        strcmp(known->name, names->name) == 0 && strcmp(known->lib, names->lib) == 0)
        return record;
    record = find_record(names, is_constant || LOAD(records) < MOST_RECORDS);
    if (record && cell && !held)
        STORE(*cell, is_constant ? nvgen_cell_of(record) : (nvgen_cell)record);
    return record;
}

/* The domain's range, with the label in `event`. Null if it is off. */
static const struct nvgen_range *as_text(struct nvgen_thread *thread, const struct names *names,
                                         struct nvgen_event *event, const char **label)
{
    *label = label_for(thread, names);
    const struct nvgen_site_record *record =
        *label && nvgen_settings_filter(*label)
            ? find_record(&(struct names){.lib = names->lib, .kind = names->kind}, true)
            : NULL;
    if (record)
        nvgen_tool->make_event(event, *label, NULL, nvgen_automatic_color(*label), 0);
    return record ? record->on : NULL;
}

static uint64_t new_handle(void)
{
    static uint64_t handles;
    return __atomic_add_fetch(&handles, 1, __ATOMIC_RELAXED);
}

static uint64_t begin(struct nvgen_thread *thread, const struct nvgen_request *request, void *stack,
                      const void *place)
{
    int what = (int)(request->what % NVGEN_ASK_CONSTANT);
    int constant_level = (int)(request->what / NVGEN_ASK_CONSTANT);
    if (constant_level && !nvgen_level_is_on(constant_level))
        return 0;
    struct names names = {request->lib ? request->lib : "nvgen",
                          request->name ? request->name : request->function, !request->name,
                          what == NVGEN_ASK_MARK    ? NVGEN_KIND_MARK
                          : what >= NVGEN_ASK_START ? NVGEN_KIND_UNIQUE
                                                    : NVGEN_KIND_SCOPED};
    nvgen_cell *cell =
        names.kind == NVGEN_KIND_UNIQUE ? NULL : (nvgen_cell *)(uintptr_t)request->id;
    const struct nvgen_site_record *record =
        request->function && what != ASK_RESOURCE ? record_for(&names, cell, constant_level) : NULL;
    if (constant_level) /* as on its later calls */
        place = cell;
    struct nvgen_event own;
    const char *label = NULL;
    const struct nvgen_range *range =
        record ? LOAD(record->on) : as_text(thread, &names, &own, &label);
    if (!range)
        return 0;
    const struct nvgen_event *event = record ? &range->event : &own;
    if (names.kind == NVGEN_KIND_SCOPED)
        return nvgen_scope_push_slowly(thread, range, event, stack,
                                       what == NVGEN_ASK_PUSH ? place : NULL);
    if (what == NVGEN_ASK_MARK) {
        range->begin(range->domain, event);
        return 0;
    }
    if (what == NVGEN_ASK_START) {
        if (!LOAD(nvgen_ids_in_use))
            STORE(nvgen_ids_in_use, 1);
        nvgen_span_start(nvgen_span_key(&nvgen_id_space, request->id), range->domain, event);
        return 0;
    }
    uint64_t handle = new_handle(), key = nvgen_span_key(&nvgen_handle_space, handle);
    if (what == ASK_HANDLE)
        nvgen_span_start(key, range->domain, event);
    else if (nvgen_tool->create_resource)
        nvgen_span_create_resource(key, range->domain, label, request->id);
    return handle;
}

nvgen_word nvgen_answer_request(void *asked, const void *place, void *stack)
{
    const struct nvgen_request *request = asked;
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)stack);
    if (!thread)
        return 0;
    uint64_t answer = 0;
    if (request->what == NVGEN_ASK_DECIDE)
        answer = (uint64_t)nvgen_threshold_for((int)request->id);
    else if (request->what == NVGEN_ASK_END || request->what == ASK_RELEASE)
        nvgen_span_end(
            nvgen_span_key(request->what == ASK_RELEASE ? &nvgen_handle_space : &nvgen_id_space,
                           request->id),
            0);
    else
        answer = begin(thread, request, stack, place);
    nvgen_runtime_leave(thread);
    return answer;
}

const char *nvgen_format(const char *format, ...)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)__builtin_dwarf_cfa());
    if (!thread)
        return NULL;
    char *text = nvgen_thread_text(thread);
    nvgen_restore_errno(thread); /* for %m */
    va_list arguments;
    va_start(arguments, format);
    if (text)
        vsnprintf(text, THREAD_TEXT_SIZE, format, arguments);
    va_end(arguments);
    nvgen_runtime_leave(thread);
    return text;
}

static uint64_t ask(struct nvgen_request request)
{
    return nvgen_call_here(&request, NULL, nvgen_answer_request);
}

uint64_t nvgen_range_start(const char *lib, int level, const char *name)
{
    return NVGEN_WHEN_ON(level, ask((struct nvgen_request){ASK_HANDLE, lib, name, "range", 0}));
}

void nvgen_range_end(uint64_t range)
{
    if (range)
        ask((struct nvgen_request){.what = ASK_RELEASE, .id = range});
}

uint64_t nvgen_resource_create(const char *lib, const char *name, const void *address)
{
    return NVGEN_WHEN_ON(
        NVGEN_LEVEL_USER,
        ask((struct nvgen_request){ASK_RESOURCE, lib, name, "resource", (uintptr_t)address}));
}

void nvgen_resource_destroy(uint64_t resource)
{
    nvgen_range_end(resource);
}

static void apply_level(void *unused)
{
    (void)unused;
    nvgen_slots_reset(NULL);
    nvgen_threshold_update();
}

void nvgen_set_level(int level)
{
    if (nvgen_settings_set_level(level))
        nvgen_with_lock(apply_level, NULL);
}
