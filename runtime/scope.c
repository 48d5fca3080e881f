#include "scope.h"

#include "lock.h"
#include "nvgen_hand.h"
#include "settings.h"

#include <errno.h>

int nvgen_threshold = NVGEN_UNDECIDED;
int nvgen_ids_in_use;

#ifdef __x86_64__
bool nvgen_has_avx512; /* for the assembly */

__attribute__((constructor(101))) static void read_processor(void)
{
    __builtin_cpu_init();
    nvgen_has_avx512 = __builtin_cpu_supports("avx512f");
}
#endif

/* A change of level undoes this under the same lock. */
int nvgen_decided_threshold(void)
{
    int level = LOAD(nvgen_threshold);
    if (level != NVGEN_UNDECIDED)
        return level;
    if (!nvgen_lock())
        return NVGEN_LEVEL_NONE;
    level = nvgen_settings_level();
    if (level > NVGEN_LEVEL_NONE && !nvgen_tool_listens())
        level = NVGEN_LEVEL_NONE;
    STORE(nvgen_threshold, level);
    nvgen_unlock();
    return level;
}

/* A scope stands just above the calls that its function makes, and was abandoned if the same place
 * begins it again. */
uintptr_t nvgen_scope_position(struct nvgen_thread *thread, uintptr_t stack, uintptr_t place)
{
    uintptr_t position = stack + 2;
    nvgen_thread_drop_abandoned(thread, position - 1);
    for (const struct nvgen_frame *frame = thread->top; frame->position == position; frame--)
        if (frame->by_hand == place && place) {
            nvgen_thread_close_from(thread, frame);
            break;
        }
    return position;
}

struct nvgen_frame *nvgen_scope_frame(struct nvgen_thread *thread, uint64_t token)
{
    struct nvgen_frame *frame = thread ? thread->frames + (uint32_t)token / sizeof *frame : NULL;
    return frame && frame <= thread->top && frame->by_hand && frame->token == token ? frame : NULL;
}

void nvgen_scope_leave(uint64_t token, uintptr_t stack)
{
    if (!nvgen_busy_begin(stack))
        return;
    int saved = errno;
    struct nvgen_thread *thread = nvgen_thread();
    const struct nvgen_frame *frame = nvgen_scope_frame(thread, token);
    if (frame)
        nvgen_thread_close_from(thread, frame);
    errno = saved;
    nvgen_busy_end();
}
