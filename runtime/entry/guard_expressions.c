/* The guards that have expressions, as steps of the core's protocol. A template's fields have other
 * types in each instantiation, so here each value comes with its type. */
#include "core/expressions.h"
#include "core/lock.h"
#include "core/scope.h"
#include "core/spans.h"
#include "core/tool.h"
#include "entry/guard.h"

#include <stdlib.h>
#include <string.h>

/* A guard that is inlined into an expression has the same stack pointer, and must find the thread
 * busy. */
enum { ABOVE_INLINED = 256 };

/* A site's fields with one set of types. Its record's `own` lists them. */
struct shape {
    struct shape *next;
    const struct nvgen_attachment *attachment;
    struct nvgen_field fields[];
};

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

/* From "Fast=0 Exact=1 ". */
static const struct nvgen_enumerator *read_enumerators(const char *text)
{
    size_t count = 0;
    for (const char *at = text; *at; at++)
        count += *at == '=';
    char *at = count ? nvgen_copy(&nvgen_locked_arena, text) : NULL;
    struct nvgen_enumerator *list = at ? nvgen_locked_allocate((count + 1) * sizeof *list) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        list[i].name = strsep(&at, "=");
        list[i].value = strtoull(strsep(&at, " "), NULL, 10);
    }
    return list;
}

static inline const struct shape *find_shape(const struct nvgen_site_record *record,
                                             const struct nvgen_value *values)
{
    for (const struct shape *shape = LOAD(record->own); LIKELY(shape); shape = shape->next) {
        const struct nvgen_value *value = values;
        for (const struct nvgen_field *field = shape->fields;
             LIKELY(field->type == (int)value->nvgen_type); value++)
            if (!(++field)->name)
                return shape;
    }
    return NULL;
}

struct new_shape {
    const struct nvgen_guard_call *call;
    const struct nvgen_value *values;
};

__attribute__((cold)) static void add_shape(void *data)
{
    const struct new_shape *wanted = data;
    struct nvgen_site_record *record = wanted->call->nvgen_record;
    const char *text = nvgen_guard_fields(wanted->call->nvgen_site);
    size_t count = 0;
    for (const char *name = text; *name && count < MOST_FIELDS; name = after(after(name)))
        count++;
    struct shape *shape =
        find_shape(record, wanted->values)
            ? NULL
            : nvgen_locked_allocate(sizeof *shape + (count + 1) * sizeof(struct nvgen_field));
    if (!shape)
        return;
    for (size_t i = 0; i < count; i++, text = after(after(text)))
        shape->fields[i] =
            (struct nvgen_field){nvgen_copy(&nvgen_locked_arena, text),
                                 (int)wanted->values[i].nvgen_type, read_enumerators(after(text))};
    shape->attachment = nvgen_attachment_for(&record->range, shape->fields,
                                             sizeof(struct nvgen_value) / sizeof(nvgen_word));
    shape->next = record->own;
    STORE(record->own, shape);
}

__attribute__((noinline)) static const struct nvgen_attachment *
new_attachment(const struct nvgen_guard_call *call, const struct nvgen_value *values)
{
    nvgen_with_lock(add_shape, &(struct new_shape){call, values});
    const struct shape *shape = find_shape(call->nvgen_record, values);
    return shape ? shape->attachment : NULL;
}

__attribute__((always_inline)) inline uint64_t nvgen_guard_open(struct nvgen_guard_call *guard,
                                                                const struct nvgen_value *values)
{
    struct nvgen_call *call = &guard->nvgen_call;
    if (LIKELY(values)) {
        const struct shape *shape = find_shape(guard->nvgen_record, values);
        nvgen_call_describe(call, LIKELY(shape) ? shape->attachment : new_attachment(guard, values),
                            &values->nvgen_bits);
    } else {
        nvgen_call_open(call);
    }
    if (UNLIKELY(call->opened != CALL_PUSHED))
        return guard->nvgen_token = 0;
    call->thread->top->place = guard->nvgen_place;
    return guard->nvgen_token = call->thread->top->token;
}

nvgen_word nvgen_guard_resume(void *state, const void *values, void *stack)
{
    struct nvgen_guard_call *call = state;
    call->nvgen_call.thread->busy = (uintptr_t)stack;
    uint64_t token = nvgen_guard_open(call, values);
    nvgen_runtime_leave(call->nvgen_call.thread);
    return token;
}

__attribute__((noinline)) static nvgen_word before_slowly(struct nvgen_guard_call *call,
                                                          const char *site, void *stack)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)stack);
    if (!thread)
        return false;
    struct nvgen_site_record *record = nvgen_guard_record((nvgen_cell *)call->nvgen_number, site);
    if (!record && !LOAD(nvgen_ids_in_use)) {
        nvgen_runtime_leave(thread);
        return false;
    }
    call->nvgen_site = site;
    call->nvgen_record = record;
    nvgen_call_start(&call->nvgen_call, thread, record ? LOAD(record->on) : NULL,
                     record ? record->span : NULL,
                     nvgen_scope_settle(thread, stack, call->nvgen_place));
    thread->busy = (uintptr_t)stack + ABOVE_INLINED;
    nvgen_restore_errno(thread);
    return true;
}

nvgen_word nvgen_guard_before(void *state, const void *site, void *stack)
{
    struct nvgen_guard_call *call = state;
    nvgen_cell cell = LOAD(*(nvgen_cell *)call->nvgen_number);
    uintptr_t position = nvgen_scope_position(stack);
    struct nvgen_thread *thread =
        LIKELY(cell > NVGEN_CELL_OFF) ? nvgen_runtime_try((uintptr_t)stack + ABOVE_INLINED) : NULL;
    if (thread && UNLIKELY(nvgen_scope_abandoned(thread, position, call->nvgen_place)))
        thread = nvgen_runtime_give_up(thread);
    if (UNLIKELY(!thread))
        return before_slowly(call, site, stack);
    struct nvgen_site_record *record = call->nvgen_record = (struct nvgen_site_record *)cell;
    call->nvgen_site = site;
    nvgen_call_start(&call->nvgen_call, thread, record->on, record->span, position);
    return true;
}

static bool after_body(struct nvgen_guard_call *call, bool thrown, uintptr_t stack)
{
    struct nvgen_thread *thread = call->nvgen_call.thread = nvgen_runtime_enter(stack);
    if (!thread)
        return false;
    nvgen_pop_scope(thread, call->nvgen_token);
    while (thrown && nvgen_next_claim(&call->nvgen_call) >= 0)
        continue;
    if (thrown || !nvgen_call_pending(&call->nvgen_call)) {
        nvgen_runtime_leave(thread);
        return false;
    }
    thread->busy = stack + ABOVE_INLINED;
    nvgen_restore_errno(thread);
    return true;
}

static void finish(struct nvgen_guard_call *guard, const struct nvgen_outcome *outcome)
{
    struct nvgen_call *call = &guard->nvgen_call;
    while (nvgen_next_claim(call) >= 0)
        if (outcome->nvgen_when)
            nvgen_end_claim(call);
    const struct nvgen_value *key = &outcome->nvgen_key;
    if (call->nvgen_span && outcome->nvgen_when && key->nvgen_type != NVGEN_NO_FIELD &&
        (key->nvgen_bits || key->nvgen_type < NVGEN_FIELD_ADDRESS)) {
        const struct nvgen_site_record *record = guard->nvgen_record;
        nvgen_call_begin_span(call, &(struct nvgen_span){call->nvgen_span->label, NULL},
                              key->nvgen_bits,
                              record->span_is_memory ? &outcome->nvgen_bytes.nvgen_bits : NULL);
    }
    nvgen_resume(call);
}

nvgen_word nvgen_guard_step(void *state, const void *pointer, void *stack)
{
    struct nvgen_guard_call *call = state;
    const struct nvgen_value *key = pointer;
    switch (call->nvgen_step) {
    case NVGEN_ASK_BEFORE:
        return before_slowly(call, pointer, stack);
    case NVGEN_ASK_IN_USE:
        call->nvgen_span = (struct nvgen_span){pointer, NULL};
        return (nvgen_word)nvgen_span_in_use(&call->nvgen_span);
    case NVGEN_ASK_CLAIM:
        if (key->nvgen_type != NVGEN_NO_FIELD)
            nvgen_claim(&call->nvgen_call, &call->nvgen_span, key->nvgen_bits,
                        (long)call->nvgen_number);
        return 0;
    case NVGEN_ASK_AFTER:
        return after_body(call, call->nvgen_number, (uintptr_t)stack);
    case NVGEN_ASK_NEXT_CLAIM:
        return (nvgen_word)(nvgen_next_claim(&call->nvgen_call) + 1);
    case NVGEN_ASK_END_CLAIM:
        nvgen_end_claim(&call->nvgen_call);
        return 0;
    default:
        finish(call, pointer);
        return 0;
    }
}
