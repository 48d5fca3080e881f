/* The guards that have expressions. Between two requests the thread stays busy, so one call at a
 * time is under way on it. What is needed after the body waits in the guard's frame. */
#include "call.h"
#include "guard.h"
#include "lock.h"
#include "payload.h"
#include "scope.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A guard that is inlined into an expression has the same stack pointer, and must find the thread
 * busy. */
enum { ABOVE_INLINED = 256 };

/* A site's fields with one set of types: each instantiation of a template may have its own. */
struct nvgen_shape {
    struct nvgen_shape *next;
    struct nvgen_extras extras;
    size_t count;
    unsigned char types[MOST_FIELDS];
    struct nvgen_field fields[];
};

struct nvgen_evaluation {
    struct nvgen_call call;
    struct nvgen_site site;
    struct nvgen_extras extras;
    struct nvgen_span span;
    struct nvgen_guarded *guarded;
    const char *text;
    uintptr_t place;
};

static struct nvgen_arena arena;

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
    char *at = count ? nvgen_copy(&arena, text) : NULL;
    struct nvgen_enumerator *list = at ? nvgen_allocate(&arena, (count + 1) * sizeof *list) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        list[i].name = strsep(&at, "=");
        list[i].value = strtoull(strsep(&at, " "), NULL, 10);
    }
    return list;
}

static struct nvgen_shape *find_shape(const struct nvgen_guarded *guarded,
                                      const struct nvgen_value *values)
{
    for (struct nvgen_shape *shape = LOAD(guarded->shapes); shape; shape = shape->next) {
        size_t same = 0;
        while (same < shape->count && shape->types[same] == values[same].nvgen_type)
            same++;
        if (same == shape->count)
            return shape;
    }
    return NULL;
}

static struct nvgen_shape *add_shape(struct nvgen_guarded *guarded, const char *text,
                                     const struct nvgen_value *values)
{
    size_t count = 0;
    for (const char *name = text; *name && count < MOST_FIELDS; name = after(after(name)))
        count++;
    struct nvgen_shape *shape =
        nvgen_allocate(&arena, sizeof *shape + (count + 1) * sizeof(struct nvgen_field));
    if (!shape)
        return NULL;
    struct nvgen_field *field = shape->fields;
    for (size_t i = 0; i < count; i++, text = after(after(text))) {
        shape->types[i] = (unsigned char)values[i].nvgen_type;
        if (shape->types[i] != NVGEN_NO_FIELD)
            *field++ = (struct nvgen_field){nvgen_copy(&arena, text), shape->types[i],
                                            read_enumerators(after(text))};
    }
    shape->count = count;
    shape->extras.fields = shape->fields;
    shape->next = guarded->shapes;
    STORE(guarded->shapes, shape);
    return shape;
}

static void describe(struct nvgen_evaluation *now, const struct nvgen_value *values)
{
    struct nvgen_shape *shape = find_shape(now->guarded, values);
    if (!shape && nvgen_lock()) {
        shape = add_shape(now->guarded, nvgen_guard_fields(now->text), values);
        nvgen_unlock();
    }
    nvgen_word words[MOST_FIELDS];
    size_t count = 0;
    for (size_t i = 0; shape && i < shape->count; i++)
        if (shape->types[i] != NVGEN_NO_FIELD)
            words[count++] = values[i].nvgen_bits;
    if (count) {
        now->call.extras = &shape->extras;
        nvgen_describe(&now->call, words);
    }
}

static struct nvgen_evaluation *evaluation_of(struct nvgen_thread *thread)
{
    if (thread && !thread->evaluation)
        thread->evaluation = nvgen_allocate(&thread->arena, sizeof *thread->evaluation);
    return thread ? thread->evaluation : NULL;
}

static uint64_t before(const char *site, uintptr_t stack, uintptr_t place)
{
    bool on;
    struct nvgen_guarded *guarded = nvgen_guarded_for(site, &on);
    struct nvgen_thread *thread = guarded ? nvgen_thread() : NULL;
    struct nvgen_evaluation *now = evaluation_of(thread);
    if (!now)
        return 0;
    nvgen_call_start(&now->call, thread, &now->site, &now->extras,
                     nvgen_scope_position(thread, stack, place));
    now->call.nvgen_range = on ? guarded->range : NULL;
    now->call.nvgen_span = on ? guarded->span : NULL;
    now->guarded = guarded;
    now->text = site;
    now->place = place;
    return NVGEN_ENDS_ON | (now->call.nvgen_range ? NVGEN_RANGE_ON : 0) |
           (now->call.nvgen_span ? NVGEN_SPAN_ON : 0);
}

static uint64_t resume(struct nvgen_thread *thread, struct nvgen_evaluation *now)
{
    nvgen_call_open(&now->call);
    struct nvgen_frame *frame = thread->top;
    uint64_t token = 0;
    if (frame->position == (uintptr_t)now->call.position && !frame->by_hand) {
        token = nvgen_scope_token(thread, frame, now->place);
        frame->function = now->call.nvgen_span ? now->guarded : NULL;
        frame->arguments[0] = now->call.first_claim;
        frame->arguments[1] = now->call.nvgen_claims;
    }
    nvgen_resume(&now->call);
    return token;
}

static uint64_t after_body(uint64_t token, bool thrown)
{
    struct nvgen_thread *thread = nvgen_thread();
    const struct nvgen_frame *frame = nvgen_scope_frame(thread, token);
    if (!frame)
        return 0;
    struct nvgen_evaluation *now = thread->evaluation;
    now->guarded = (struct nvgen_guarded *)frame->function;
    now->call = (struct nvgen_call){.nvgen_span = now->guarded ? now->guarded->span : NULL,
                                    .first_claim = frame->arguments[0],
                                    .nvgen_claims = frame->arguments[1],
                                    .extras = &now->extras,
                                    .position = (void *)frame->position,
                                    .opened = true};
    nvgen_thread_close_from(thread, frame);
    while (thrown && nvgen_next_claim(&now->call) >= 0)
        continue;
    return !thrown && nvgen_call_pending(&now->call);
}

static void finish(struct nvgen_evaluation *now, const struct nvgen_outcome *outcome)
{
    struct nvgen_call *call = &now->call;
    while (nvgen_next_claim(call) >= 0)
        if (outcome->nvgen_when)
            nvgen_end_claim(call);
    const struct nvgen_value *key = &outcome->nvgen_key;
    if (call->nvgen_span && outcome->nvgen_when && key->nvgen_type != NVGEN_NO_FIELD &&
        (key->nvgen_bits || key->nvgen_type < NVGEN_FIELD_ADDRESS)) {
        now->extras.span_is_memory = now->guarded->span_is_memory;
        nvgen_begin(call, &(struct nvgen_span){call->nvgen_span->label, NULL}, key->nvgen_bits,
                    outcome->nvgen_bytes.nvgen_bits);
    }
    nvgen_resume(call);
}

static uint64_t begin_evaluation(const struct nvgen_request *request, uintptr_t stack,
                                 uintptr_t place)
{
    if (!nvgen_busy_begin(stack))
        return 0;
    int saved = errno;
    uint64_t answer = request->what == NVGEN_ASK_BEFORE
                          ? before(request->lib, stack, place)
                          : after_body(request->id, request->lib != NULL);
    errno = saved;
    if (!answer) {
        nvgen_busy_end();
        return 0;
    }
    nvgen_thread()->evaluation->call.saved_errno = saved;
    nvgen_busy = stack + ABOVE_INLINED;
    return answer;
}

uint64_t nvgen_guard_request(const struct nvgen_request *request, uintptr_t stack, uintptr_t place)
{
    if (request->what == NVGEN_ASK_BEFORE || request->what == NVGEN_ASK_AFTER)
        return begin_evaluation(request, stack, place);
    struct nvgen_thread *thread = nvgen_thread();
    struct nvgen_evaluation *now = thread->evaluation;
    const struct nvgen_value *values = (const struct nvgen_value *)request->lib;
    switch (request->what) {
    case NVGEN_ASK_IN_USE:
        now->span = (struct nvgen_span){request->lib, NULL};
        return (uint64_t)nvgen_span_in_use(&now->span);
    case NVGEN_ASK_CLAIM:
        if (values->nvgen_type != NVGEN_NO_FIELD)
            nvgen_claim(&now->call, &now->span, values->nvgen_bits, (long)request->id);
        return 0;
    case NVGEN_ASK_DESCRIBE:
        describe(now, values);
        return 0;
    case NVGEN_ASK_RESUME:
        return resume(thread, now);
    case NVGEN_ASK_NEXT_CLAIM:
        return (uint64_t)(nvgen_next_claim(&now->call) + 1);
    case NVGEN_ASK_END_CLAIM:
        nvgen_end_claim(&now->call);
        return 0;
    default:
        finish(now, (const struct nvgen_outcome *)request->lib);
        return 0;
    }
}
