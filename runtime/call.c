/* Payloads and spans: what wrappers with expressions do around a call. */
#include "call.h"

#include "bind.h"
#include "lock.h"
#include "open.h"
#include "payload.h"

#include <errno.h>
#include <string.h>

enum { FIRST_CLAIMS = 16 };

struct nvgen_claim {
    struct nvgen_key key;
    uint64_t serial;
    uintptr_t position;
    long index;
};

/* The spans of one label, in whichever domain each began. */
struct nvgen_space {
    const char *label;
    struct nvgen_space *next;
};

static struct nvgen_space *spaces;

void nvgen_call_start(struct nvgen_call *call, struct nvgen_thread *thread,
                      const struct nvgen_site *site, struct nvgen_extras *extras,
                      uintptr_t position)
{
    unsigned wanted = LOAD(site->wanted);
    bool joins = thread->top->position == position; /* a tail call, under a call that goes on */
    while (thread->claim_count &&
           thread->claims[thread->claim_count - 1].position < position + !joins)
        thread->claim_count--; /* of calls that never returned */
    *call = (struct nvgen_call){.nvgen_range = wanted & WANTS_RANGE ? LOAD(site->range) : NULL,
                                .nvgen_span = wanted & WANTS_SPAN ? LOAD(site->span) : NULL,
                                .extras = extras,
                                .position = (void *)position,
                                .first_claim = thread->claim_count,
                                .entered = true};
}

static void open_with(struct nvgen_call *call, const nvtxEventAttributes_t *attributes)
{
    if (!call->opened)
        nvgen_thread_open_with(nvgen_thread(), call->nvgen_range, attributes,
                               (uintptr_t)call->position);
    call->opened = true;
}

void nvgen_call_open(struct nvgen_call *call)
{
    open_with(call, call->nvgen_range ? &call->nvgen_range->attributes : NULL);
}

int nvgen_before(struct nvgen_call *call, struct nvgen_site *site, struct nvgen_extras *extras,
                 void *position)
{
    call->entered = false;
    if (!nvgen_busy_begin((uintptr_t)position))
        return false;
    int saved = errno;
    struct nvgen_thread *thread = nvgen_thread();
    if (!thread) {
        errno = saved;
        nvgen_busy_end();
        return false;
    }
    nvgen_thread_drop_abandoned(thread, (uintptr_t)position);
    nvgen_call_start(call, thread, site, extras, (uintptr_t)position);
    call->saved_errno = errno = saved;
    return true;
}

int nvgen_after(struct nvgen_call *call)
{
    if (!call->entered)
        return false;
    nvgen_leave(call->position);
    if (!nvgen_call_pending(call) || !nvgen_busy_begin((uintptr_t)call->position))
        return false;
    call->saved_errno = errno;
    return true;
}

void nvgen_resume(struct nvgen_call *call)
{
    nvgen_call_open(call);
    errno = call->saved_errno;
    nvgen_busy_end();
}

void nvgen_describe(struct nvgen_call *call, const nvgen_word *values)
{
    struct nvgen_payload payload;
    nvtxEventAttributes_t attributes = call->nvgen_range->attributes;
    nvgen_payload_attach(&attributes, &payload, call->nvgen_range->domain, call->extras, values);
    open_with(call, &attributes);
}

/* A space exists once one of its spans has begun. */
int nvgen_span_in_use(struct nvgen_span *span)
{
    if (LOAD(span->space))
        return true;
    struct nvgen_space *space = LOAD(spaces);
    while (space && strcmp(space->label, span->label) != 0)
        space = space->next;
    if (space)
        STORE(span->space, space);
    return space != NULL;
}

static bool make_space(struct nvgen_span *span)
{
    static struct nvgen_arena arena;
    if (!nvgen_lock())
        return false;
    struct nvgen_space *space =
        nvgen_span_in_use(span) ? NULL : nvgen_allocate(&arena, sizeof *space);
    if (space && (space->label = nvgen_copy(&arena, span->label))) {
        space->next = spaces;
        nvgen_spans_begin();
        STORE(spaces, space);
    }
    nvgen_unlock();
    return nvgen_span_in_use(span);
}

static bool grow_claims(struct nvgen_thread *thread)
{
    size_t capacity = thread->claim_capacity ? 2 * thread->claim_capacity : FIRST_CLAIMS;
    struct nvgen_claim *claims = nvgen_allocate(&thread->arena, capacity * sizeof *claims);
    if (!claims)
        return false;
    if (thread->claim_count)
        memcpy(claims, thread->claims, thread->claim_count * sizeof *claims);
    thread->claims = claims;
    thread->claim_capacity = capacity;
    return true;
}

void nvgen_claim(struct nvgen_call *call, const struct nvgen_span *span, nvgen_word key, long index)
{
    struct nvgen_thread *thread = nvgen_thread();
    struct nvgen_claim claim = {{LOAD(span->space), key}, 0, (uintptr_t)call->position, index};
    claim.serial = nvgen_open_serial(claim.key);
    if (claim.serial && (thread->claim_count < thread->claim_capacity || grow_claims(thread))) {
        thread->claims[thread->claim_count++] = claim;
        call->nvgen_claims++;
    }
}

/* Null where a switch between coroutines has lost it. */
static const struct nvgen_claim *current_claim(const struct nvgen_call *call)
{
    const struct nvgen_thread *thread = nvgen_thread();
    size_t at = call->first_claim + call->nvgen_claims;
    return thread && at < thread->claim_count &&
                   thread->claims[at].position == (uintptr_t)call->position
               ? &thread->claims[at]
               : NULL;
}

long nvgen_next_claim(struct nvgen_call *call)
{
    while (call->nvgen_claims) {
        call->nvgen_claims--;
        const struct nvgen_claim *claim = current_claim(call);
        if (claim) {
            nvgen_thread()->claim_count = call->first_claim + call->nvgen_claims + 1;
            return claim->index;
        }
    }
    struct nvgen_thread *thread = nvgen_thread();
    if (current_claim(call))
        thread->claim_count = call->first_claim;
    return -1;
}

void nvgen_end_claim(const struct nvgen_call *call)
{
    const struct nvgen_claim *claim = current_claim(call);
    if (claim)
        nvgen_open_end(claim->key, claim->serial);
}

void nvgen_begin(const struct nvgen_call *call, struct nvgen_span *span, nvgen_word key,
                 nvgen_word bytes)
{
    if (!nvgen_span_in_use(span) && !make_space(span))
        return;
    nvtxEventAttributes_t attributes = call->nvgen_span->attributes;
    if (call->extras->span_is_memory) {
        attributes.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
        attributes.payload.ullValue = bytes;
    }
    nvgen_open_start((struct nvgen_key){LOAD(span->space), key}, call->nvgen_span->domain,
                     &attributes);
}

const char *nvgen_text(const void *bytes, long length)
{
    if (!bytes || length < 0 || length >= LONGEST_TEXT)
        return bytes;
    char *text = nvgen_thread_text();
    if (text)
        *(char *)mempcpy(text, bytes, strnlen(bytes, (size_t)length)) = '\0';
    return text;
}

/* The call's own range has not begun, or has ended. */
int nvgen_called_by(const char *label_end)
{
    const struct nvgen_thread *thread = nvgen_thread();
    const struct nvgen_range *range = thread ? thread->top->range : NULL;
    size_t length = range ? strlen(range->label) : 0;
    return range && length >= strlen(label_end) &&
           strcmp(range->label + length - strlen(label_end), label_end) == 0;
}
