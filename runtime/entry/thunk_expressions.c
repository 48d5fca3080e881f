#if defined(__x86_64__) || defined(__aarch64__)

#include "entry/thunk_expressions.h"

#include "entry/bind.h"
#include "entry/callee.h"
#include "nvgen_wrap_call.h"

#include <setjmp.h>

enum { STACK_WORDS = 32 };

#define WORDS_2(words, at) words[at], words[at + 1]
#define WORDS_8(words, at)                                                                         \
    WORDS_2(words, at), WORDS_2(words, at + 2), WORDS_2(words, at + 4), WORDS_2(words, at + 6)

#ifdef __x86_64__
#define GENERAL_ARGUMENTS(words) WORDS_2(words, 0), WORDS_2(words, 2), WORDS_2(words, 4)
#else
#define GENERAL_ARGUMENTS(words) WORDS_8(words, 0)
#endif

struct nvgen_saved_call {
    struct nvgen_replay replay;
    const struct nvgen_about *about;
    struct nvgen_site *site;
    const struct nvgen_redirect *redirect;
    intptr_t adjustment;
    struct nvgen_registers arguments;
    uintptr_t stack[STACK_WORDS];
    struct nvgen_saved_call *next;
};

struct playing {
    struct nvgen_saved_call *call;
    jmp_buf done;
};

static unsigned playing_key;

static inline __attribute__((always_inline)) struct playing *now_playing(void)
{
    return nvgen_state_if_any(nvgen_thread(), &playing_key);
}

/* Once the registers are full, further words go on the stack. A variadic call passes them all as a
 * plain one does, on both architectures. */
static void play(struct nvgen_thread *thread, struct nvgen_saved_call *call,
                 const struct nvgen_registers *arguments)
{
    const struct nvgen_extras *extras = call->replay.nvgen_call.extras;
    void (*replay)(uintptr_t, ...) = (void (*)(uintptr_t, ...))extras->replay;
    struct playing *playing = nvgen_state(thread, &playing_key, sizeof *playing);
    if (!playing)
        return;
    playing->call = call;
    call->replay.nvgen_call.stays_busy = thread->busy;
    nvgen_restore_errno(thread);
    if (!extras->replay_returns)
        if (_setjmp(playing->done))
            return;
    if (extras->stack_words <= 8)
        replay(GENERAL_ARGUMENTS(arguments->general), WORDS_8(arguments->vectors, 0),
               WORDS_8(call->stack, 0));
    else
        replay(GENERAL_ARGUMENTS(arguments->general), WORDS_8(arguments->vectors, 0),
               WORDS_8(call->stack, 0), WORDS_8(call->stack, 8), WORDS_8(call->stack, 16),
               WORDS_8(call->stack, 24));
}

/* The caller's stack is read as far as arguments may reach, which is often further than they do. */
__attribute__((no_sanitize_address, no_sanitize_thread)) static void
save_stack(struct nvgen_saved_call *call, const volatile uintptr_t *stack, unsigned words)
{
    for (unsigned i = 0; i < words && i < STACK_WORDS; i++)
        call->stack[i] = stack[i];
}

static inline void play_before(struct nvgen_thread *thread, struct nvgen_saved_call *call,
                               const struct nvgen_parts *parts,
                               const struct nvgen_registers *arguments, const uintptr_t *stack,
                               uintptr_t position)
{
    call->about = parts->about;
    call->site = parts->site;
    call->redirect = parts->redirect;
    call->replay.nvgen_returned = false;
    save_stack(call, stack, parts->extras->stack_words);
    nvgen_site_start_call(&call->replay.nvgen_call, thread, parts->site, parts->extras, position);
    play(thread, call, arguments);
}

bool nvgen_replay_once(struct nvgen_thread *thread, const struct nvgen_parts *parts,
                       const struct nvgen_registers *arguments, const uintptr_t *stack,
                       uintptr_t position)
{
    struct nvgen_saved_call call;
    play_before(thread, &call, parts, arguments, stack, position);
    if (UNLIKELY(!call.replay.nvgen_call.opened))
        nvgen_call_open(&call.replay.nvgen_call);
    return call.replay.nvgen_call.opened == CALL_PUSHED;
}

struct nvgen_call *nvgen_replay_before(struct nvgen_thread *thread, struct nvgen_replays *replays,
                                       const struct nvgen_parts *parts,
                                       const struct nvgen_registers *arguments,
                                       const uintptr_t *stack, struct nvgen_call *plain)
{
    struct nvgen_saved_call *call =
        replays->spare ? replays->spare : nvgen_allocate(&thread->storage->arena, sizeof *call);
    if (!call)
        return plain;
    replays->spare = call->next;
    call->next = replays->waiting;
    replays->waiting = call;
    call->arguments = *arguments;
    play_before(thread, call, parts, arguments, stack, (uintptr_t)plain->position);
    return &call->replay.nvgen_call;
}

void nvgen_replay_after(struct nvgen_thread *thread, struct nvgen_replays *replays,
                        const struct nvgen_registers *result)
{
    for (struct nvgen_saved_call *call; (call = replays->waiting);) {
        struct nvgen_replay *replay = &call->replay;
        if (result && nvgen_call_pending(&replay->nvgen_call)) {
            replay->nvgen_call.thread = thread;
            replay->nvgen_returned = true;
            replay->nvgen_integer = (void *)result->general;
            replay->nvgen_real = (void *)result->vectors;
            replay->nvgen_object = (void *)call->arguments.general[RESULT_ADDRESS];
            nvgen_expressions_begin(thread, &replay->nvgen_call.extras->span);
            play(thread, call, &call->arguments);
        }
        replays->waiting = call->next;
        call->next = replays->spare;
        replays->spare = call;
    }
}

struct nvgen_replay *nvgen_replaying(void)
{
    return &now_playing()->call->replay;
}

void nvgen_replayed(void)
{
    _longjmp(now_playing()->done, 1);
}

int nvgen_callee_is(const char *const *globs)
{
    const struct nvgen_saved_call *call = now_playing()->call;
    return nvgen_callee_matches(call->site, call->redirect, (const char *)(call->about + 1), globs);
}

static intptr_t read_offset(const char **at)
{
    bool negative = **at == 'n';
    intptr_t bytes = 0;
    for (*at += negative; **at != '_'; ++*at)
        bytes = 10 * bytes + (**at - '0');
    ++*at;
    return negative ? -bytes : bytes;
}

/* The name starts "_ZThn16_" or "_ZTv0_n24_", with a 'c' after the 'T' for a covariant result. */
intptr_t nvgen_adjustment(const struct nvgen_about *about, const char *object)
{
    if (about->role < NVGEN_ROLE_ADJUSTOR)
        return 0;
    const char *at = (const char *)(about + 1) + sizeof "_ZT" - 1;
    at += *at == 'c';
    bool is_virtual = *at++ == 'v';
    intptr_t fixed = read_offset(&at);
    if (!is_virtual || !object)
        return is_virtual ? 0 : fixed;
    const char *table = *(const char *const *)(object + fixed);
    return fixed + *(const intptr_t *)(table + read_offset(&at));
}

/* After the call the object may be gone. */
void *nvgen_this(void *given)
{
    struct nvgen_saved_call *call = now_playing()->call;
    if (!call->replay.nvgen_returned)
        call->adjustment = nvgen_adjustment(call->about, given);
    return (char *)given + call->adjustment;
}

#endif
