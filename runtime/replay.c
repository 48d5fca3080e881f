#if defined(__x86_64__) || defined(__aarch64__)

#include "replay.h"

#include <setjmp.h>

enum { VECTORS = 8, STACK_WORDS = 32 };

#define WORDS_2(words, at) words[at], words[at + 1]
#define WORDS_8(words, at)                                                                         \
    WORDS_2(words, at), WORDS_2(words, at + 2), WORDS_2(words, at + 4), WORDS_2(words, at + 6)

#ifdef __x86_64__
enum { GENERAL = 6, RESULT_ADDRESS = 0 };
#define GENERAL_ARGUMENTS(words) WORDS_2(words, 0), WORDS_2(words, 2), WORDS_2(words, 4)
#else
enum { GENERAL = 9, RESULT_ADDRESS = 8 };
#define GENERAL_ARGUMENTS(words) WORDS_8(words, 0)
#endif

struct nvgen_recording {
    struct nvgen_replay replay;
    const struct nvgen_about *about;
    intptr_t adjustment;
    uintptr_t general[GENERAL], stack[STACK_WORDS];
    nvgen_vector vectors[VECTORS];
    struct nvgen_recording *next;
    jmp_buf done;
};

/* Once the registers are full, further words go on the stack. A variadic call passes them all as a
 * plain one does, on both architectures. */
static void play(struct nvgen_thread *thread, struct nvgen_recording *recording)
{
    void (*replay)(uintptr_t, ...) =
        (void (*)(uintptr_t, ...))recording->replay.nvgen_call.extras->replay;
    thread->replaying = recording;
    if (!_setjmp(recording->done))
        replay(GENERAL_ARGUMENTS(recording->general), WORDS_8(recording->vectors, 0),
               WORDS_8(recording->stack, 0), WORDS_8(recording->stack, 8),
               WORDS_8(recording->stack, 16), WORDS_8(recording->stack, 24));
}

/* The caller's stack is read as far as arguments may reach, which is often further than they do. */
__attribute__((no_sanitize_address, no_sanitize_thread)) static void
record(struct nvgen_recording *recording, struct nvgen_registers arguments,
       const volatile uintptr_t *stack, unsigned words)
{
    for (unsigned i = 0; i < GENERAL; i++)
        recording->general[i] = arguments.general[i];
    for (unsigned i = 0; i < VECTORS; i++)
        recording->vectors[i] = arguments.vectors[i];
    for (unsigned i = 0; i < words && i < STACK_WORDS; i++)
        recording->stack[i] = stack[i];
}

void nvgen_replay_before(struct nvgen_replays *replays, const struct nvgen_parts *parts,
                         struct nvgen_registers arguments, const uintptr_t *stack,
                         uintptr_t position)
{
    struct nvgen_thread *thread = nvgen_thread();
    struct nvgen_recording *recording =
        replays->spare ? replays->spare : nvgen_allocate(&thread->arena, sizeof *recording);
    if (!recording) {
        nvgen_thread_open(thread, NULL, position);
        return;
    }
    replays->spare = recording->next;
    recording->next = replays->waiting;
    replays->waiting = recording;
    recording->about = parts->about;
    recording->replay.nvgen_returned = false;
    record(recording, arguments, stack, parts->extras->stack_words);
    nvgen_call_start(&recording->replay.nvgen_call, thread, parts->site, parts->extras, position);
    play(thread, recording);
    nvgen_call_open(&recording->replay.nvgen_call);
}

void nvgen_replay_after(struct nvgen_replays *replays, const struct nvgen_registers *result)
{
    struct nvgen_thread *thread = result ? nvgen_thread() : NULL;
    for (struct nvgen_recording *recording; (recording = replays->waiting);) {
        struct nvgen_replay *replay = &recording->replay;
        if (thread && nvgen_call_pending(&replay->nvgen_call)) {
            replay->nvgen_returned = true;
            replay->nvgen_integer = result->general;
            replay->nvgen_real = result->vectors;
            replay->nvgen_object = (void *)recording->general[RESULT_ADDRESS];
            play(thread, recording);
        }
        replays->waiting = recording->next;
        recording->next = replays->spare;
        replays->spare = recording;
    }
}

struct nvgen_replay *nvgen_replaying(void)
{
    return &nvgen_thread()->replaying->replay;
}

void nvgen_replayed(void)
{
    _longjmp(nvgen_thread()->replaying->done, 1);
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
    struct nvgen_recording *recording = nvgen_thread()->replaying;
    if (!recording->replay.nvgen_returned)
        recording->adjustment = nvgen_adjustment(recording->about, given);
    return (char *)given + recording->adjustment;
}

#endif
