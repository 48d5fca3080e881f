/* The steps of nvgen_call.h, and the helpers that expressions may call. */
#include "core/expressions.h"

#include "core/counting.h"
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

static unsigned room_key, claims_key;

/* There must be room for the frame. */
static inline void push(struct nvgen_call *call, const struct nvgen_range *range,
                        const struct nvgen_event *event)
{
    struct nvgen_thread *thread = call->thread;
    uintptr_t position = (uintptr_t)call->position;
    call->opened = CALL_PUSHED;
    if (position & BY_SCOPE) {
        thread->busy = position; /* a guard has held it higher for its expressions */
        thread->top[1].place = call->place;
        call->nvgen_token = nvgen_token_of(thread->top + 1);
    }
    uint64_t ns = nvgen_expressions_end(thread);
    nvgen_push(thread, range, event, position);
    if (UNLIKELY(ns))
        nvgen_recorder->spend(ns, range->kind == NVGEN_KIND_SCOPED);
}

static inline void push_slowly(struct nvgen_call *call, const struct nvgen_range *range,
                               const struct nvgen_event *event)
{
    range = nvgen_make_room(call->thread, range, (uintptr_t)call->position);
    if (range) {
        push(call, range, event);
    } else {
        call->opened = CALL_WITHOUT_FRAME;
        call->nvgen_token = 0;
    }
}

__attribute__((noinline)) void nvgen_call_open(struct nvgen_call *call)
{
    const struct nvgen_range *range = call->nvgen_range ? call->nvgen_range : &nvgen_no_range;
    if (!call->opened)
        push_slowly(call, range, &range->event);
}

static inline void leave(const struct nvgen_call *call)
{
    struct nvgen_thread *thread = call->thread;
    nvgen_restore_errno(thread);
    SIGNAL_FENCE();
    thread->busy = call->stays_busy;
}

static inline const struct nvgen_event *describe(const struct nvgen_call *call,
                                                 const struct nvgen_attachment *attachment,
                                                 const struct nvgen_value *values,
                                                 struct nvgen_room *room)
{
    room->event = call->nvgen_range->event;
    attachment->attach(&room->event, attachment->layout, &values->nvgen_bits, &room->payload);
    return &room->event;
}

/* Ends a stretch of expressions that no range follows. */
static void leave_expressions(const struct nvgen_call *call)
{
    uint64_t ns = nvgen_expressions_end(call->thread);
    if (UNLIKELY(ns))
        nvgen_recorder->spend(ns, false);
    leave(call);
}

/* A wrapper always pops, but a guard does so only if it has a token. */
static bool needs_frame(const struct nvgen_call *call)
{
    return call->nvgen_range || !((uintptr_t)call->position & BY_SCOPE) || nvgen_call_pending(call);
}

__attribute__((noinline)) static void open_slowly(struct nvgen_call *call,
                                                  const struct nvgen_value *values)
{
    if (!needs_frame(call)) {
        call->nvgen_token = 0;
        return leave_expressions(call);
    }
    const struct nvgen_attachment *attachment =
        values ? nvgen_attachment_of(call->extras, call->nvgen_range, values) : NULL;
    struct nvgen_room *room =
        attachment ? nvgen_state(call->thread, &room_key, sizeof *room) : NULL;
    if (room)
        push_slowly(call, call->nvgen_range, describe(call, attachment, values, room));
    else
        nvgen_call_open(call);
    leave(call);
}

void nvgen_open(struct nvgen_call *call, const struct nvgen_value *values)
{
    const struct nvgen_attachment *attachment =
        LIKELY(values) ? LOAD(call->extras->attachment) : NULL;
    struct nvgen_room *room = nvgen_state_if_any(call->thread, &room_key);
    if (UNLIKELY(!attachment) || UNLIKELY(!room) ||
        !nvgen_can_push(call->thread, (uintptr_t)call->position))
        return open_slowly(call, values);
    const struct nvgen_event *event = describe(call, attachment, values, room);
    push(call, call->nvgen_range, event);
    leave(call);
}

void nvgen_admit(struct nvgen_call *call, const struct nvgen_range *wanted)
{
    if (LIKELY(!LOAD(wanted->number)) ||
        !nvgen_use_pass(call->thread, wanted, (uintptr_t)call->position))
        call->nvgen_range = wanted;
}

static struct nvgen_space *space_of(const char *span_key, bool make)
{
    uint64_t key;
    _Static_assert(sizeof key == NVGEN_SPAN_KEY_BYTES, "a key is one word");
    __builtin_memcpy(&key, span_key, sizeof key);
    return nvgen_space_of(key, make);
}

int nvgen_span_in_use(struct nvgen_call *call, const char *span_key)
{
    return (call->space = space_of(span_key, false)) != NULL;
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
    if (!call->claims) {
        bool joins = thread->top->position == claim.position; /* a call that goes on has it too */
        while (claims->count && claims->items[claims->count - 1].position < claim.position + !joins)
            claims->count--; /* of calls that never returned */
        call->first_claim = claims->count;
    }
    if (claims->count < claims->capacity || grow_claims(claims, &thread->storage->arena)) {
        claims->items[claims->count++] = claim;
        call->claims++;
    }
}

void nvgen_claim(struct nvgen_call *call, const struct nvgen_value *key)
{
    if (!key) {
        nvgen_spans_visit(call->space, add_claim, call);
    } else if (key->nvgen_type != NVGEN_NO_FIELD) {
        uint64_t in_space = nvgen_span_key(call->space, key->nvgen_bits);
        add_claim(call, in_space, nvgen_span_serial(in_space), call->nvgen_index);
    }
}

/* Null where a switch between fibers has lost it. */
static const struct claim *current_claim(const struct claims *claims, const struct nvgen_call *call)
{
    size_t at = call->first_claim + call->claims;
    return claims && at < claims->capacity &&
                   claims->items[at].position == (uintptr_t)call->position
               ? &claims->items[at]
               : NULL;
}

long nvgen_next_claim(struct nvgen_call *call)
{
    struct claims *claims = nvgen_state_if_any(call->thread, &claims_key);
    while (call->claims) {
        call->claims--;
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

/* A null pointer is no key, but the integer 0 is. */
static bool is_key(const struct nvgen_value *key)
{
    return key->nvgen_type != NVGEN_NO_FIELD &&
           (key->nvgen_bits || key->nvgen_type < NVGEN_FIELD_ADDRESS);
}

static void start_span(const struct nvgen_call *call)
{
    const struct nvgen_space *space = LOAD(call->extras->space);
    if (UNLIKELY(!space))
        STORE(call->extras->space, space = space_of(call->extras->span_key, true));
    struct nvgen_event event = call->nvgen_span->event;
    if (call->extras->span_is_memory && nvgen_tool->attach_size)
        nvgen_tool->attach_size(&event, call->nvgen_bytes.nvgen_bits);
    if (space)
        nvgen_span_start_in(space, nvgen_span_key(space, call->nvgen_key.nvgen_bits),
                            call->nvgen_span->domain, &event);
}

void nvgen_begin(struct nvgen_call *call)
{
    while (call->claims && nvgen_next_claim(call) >= 0)
        if (call->nvgen_when)
            nvgen_end_claim(call);
    if (call->nvgen_when && call->nvgen_begins && is_key(&call->nvgen_key))
        start_span(call);
    call->nvgen_begins = false;
}

void nvgen_finish(struct nvgen_call *call)
{
    nvgen_begin(call);
    leave_expressions(call);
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

/* A guard's mark is over at once, and a wrapper whose condition was false has only a frame. */
static bool is_transparent(const struct nvgen_frame *frame)
{
    if (frame->range == &nvgen_no_range)
        return frame->position && frame->position != ROOT_POSITION;
    return (frame->position & BY_SCOPE) && frame->range->kind == NVGEN_KIND_MARK &&
           frame->range->label;
}

/* The call's own range has not begun, or has ended. */
int nvgen_called_by(const char *label_end)
{
    const struct nvgen_frame *frame = nvgen_thread()->top;
    while (is_transparent(frame))
        frame--;
    const struct nvgen_range *range = frame->range;
    if (!range || range->kind == NVGEN_KIND_MARK)
        return false;
    size_t length = strlen(range->label), wanted = strlen(label_end);
    return length >= wanted && strcmp(range->label + length - wanted, label_end) == 0;
}
