#include "core/expressions.h"

#include "core/lock.h"
#include "core/spans.h"

#include <string.h>

enum { FIRST_CLAIMS = 16 };

/* Those of the calls in progress, innermost last. */
struct claims {
    struct claim {
        uint64_t key, serial;
        uintptr_t position;
        long index;
    } * items;
    size_t count, capacity;
};

unsigned nvgen_payload_key;
static unsigned claims_key;

__attribute__((noinline)) void nvgen_call_open(struct nvgen_call *call)
{
    const struct nvgen_range *range = call->nvgen_range ? call->nvgen_range : &nvgen_no_range;
    if (!call->opened)
        nvgen_call_push(call, range, &range->event);
}

void nvgen_resume(struct nvgen_call *call)
{
    if (!call->opened)
        nvgen_call_open(call);
    nvgen_runtime_leave(call->thread);
}

static void add_attachment(void *data)
{
    const struct nvgen_call *call = data;
    struct nvgen_extras *extras = call->extras;
    if (!extras->attachment)
        STORE(extras->attachment, nvgen_attachment_for(call->nvgen_range, extras->fields, 1));
}

void nvgen_describe(struct nvgen_call *call, const nvgen_word *values)
{
    if (UNLIKELY(!LOAD(call->extras->attachment)))
        nvgen_with_lock(add_attachment, call);
    nvgen_call_describe(call, LOAD(call->extras->attachment), values);
}

int nvgen_span_in_use(struct nvgen_span *span)
{
    if (LOAD(span->space))
        return true;
    struct nvgen_space *space = nvgen_space_of(span->label, false);
    if (space)
        STORE(span->space, space);
    return space != NULL;
}

static bool grow_claims(struct claims *claims, struct nvgen_arena *arena)
{
    size_t capacity = claims->capacity ? 2 * claims->capacity : FIRST_CLAIMS;
    struct claim *items = nvgen_allocate(arena, capacity * sizeof *items);
    if (!items)
        return false;
    if (claims->count)
        memcpy(items, claims->items, claims->count * sizeof *items);
    claims->items = items;
    STORE(claims->capacity, capacity);
    return true;
}

static void add_claim(struct nvgen_call *call, uint64_t key, uint64_t serial, long index)
{
    struct nvgen_thread *thread = call->thread;
    struct claim claim = {key, serial, (uintptr_t)call->position, index};
    struct claims *claims = claim.serial ? nvgen_state(thread, &claims_key, sizeof *claims) : NULL;
    if (!claims)
        return;
    if (!call->nvgen_claims) {
        bool joins = thread->top->position == claim.position; /* a call that goes on has it too */
        while (claims->count && claims->items[claims->count - 1].position < claim.position + !joins)
            claims->count--; /* of calls that never returned */
        call->first_claim = claims->count;
    }
    if (claims->count < claims->capacity || grow_claims(claims, &thread->storage->arena)) {
        claims->items[claims->count++] = claim;
        call->nvgen_claims++;
    }
}

void nvgen_claim(struct nvgen_call *call, const struct nvgen_span *span, nvgen_word key, long index)
{
    uint64_t in_space = nvgen_span_key(LOAD(span->space), key);
    add_claim(call, in_space, nvgen_span_serial(in_space), index);
}

void nvgen_claim_all(struct nvgen_call *call, const struct nvgen_span *span)
{
    nvgen_spans_visit(LOAD(span->space), add_claim, call);
}

/* Null where a switch between fibers has lost it. */
static const struct claim *current_claim(const struct claims *claims, const struct nvgen_call *call)
{
    size_t at = call->first_claim + call->nvgen_claims;
    return claims && at < claims->capacity &&
                   claims->items[at].position == (uintptr_t)call->position
               ? &claims->items[at]
               : NULL;
}

long nvgen_next_claim(struct nvgen_call *call)
{
    struct claims *claims = nvgen_state_if_any(call->thread, &claims_key);
    while (call->nvgen_claims) {
        call->nvgen_claims--;
        const struct claim *claim = current_claim(claims, call);
        if (claim && claim < claims->items + claims->count) {
            claims->count = (size_t)(claim - claims->items);
            return claim->index;
        }
    }
    return -1;
}

void nvgen_end_claim(const struct nvgen_call *call)
{
    const struct claim *claim = current_claim(nvgen_state_if_any(call->thread, &claims_key), call);
    if (claim)
        nvgen_span_end(claim->key, claim->serial);
}

void nvgen_call_begin_span(const struct nvgen_call *call, struct nvgen_span *span, nvgen_word key,
                           const nvgen_word *bytes)
{
    if (!LOAD(span->space))
        STORE(span->space, nvgen_space_of(span->label, true));
    const struct nvgen_space *space = LOAD(span->space);
    struct nvgen_event event = call->nvgen_span->event;
    if (bytes && nvgen_tool->attach_size)
        nvgen_tool->attach_size(&event, *bytes);
    if (space)
        nvgen_span_start_in(space, nvgen_span_key(space, key), call->nvgen_span->domain, &event);
}

void nvgen_begin(const struct nvgen_call *call, struct nvgen_span *span, nvgen_word key,
                 nvgen_word bytes)
{
    nvgen_call_begin_span(call, span, key, call->extras->span_is_memory ? &bytes : NULL);
}

const char *nvgen_text(const void *bytes, long length)
{
    if (!bytes || length < 0)
        return bytes;
    size_t most = length < LONGEST_TEXT ? (size_t)length : LONGEST_TEXT;
    char *text = nvgen_thread_text(nvgen_thread());
    if (text)
        *(char *)mempcpy(text, bytes, strnlen(bytes, most)) = '\0';
    return text;
}

/* The call's own range has not begun, or has ended. */
int nvgen_called_by(const char *label_end)
{
    const struct nvgen_frame *frame = nvgen_thread()->top;
    while ((frame->position & BY_SCOPE) && frame->range->kind == NVGEN_KIND_MARK &&
           frame->range->label)
        frame--; /* a guard's mark is over at once */
    const struct nvgen_range *range = frame->range;
    if (!range || range->kind == NVGEN_KIND_MARK)
        return false;
    size_t length = strlen(range->label), wanted = strlen(label_end);
    return length >= wanted && strcmp(range->label + length - wanted, label_end) == 0;
}
