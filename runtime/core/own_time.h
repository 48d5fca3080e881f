/* Measures the runtime's own work, so that the recorder can keep it out of the program's times.
 * All of these need a busy thread. */
#ifndef NVGEN_OWN_TIME_H
#define NVGEN_OWN_TIME_H

#include "core/thread.h"
#include "core/tool.h"

/* Around work that is rare and may be long, such as a first call or a sweep. One such stretch may
 * lie inside another, and then counts once. */
uint64_t nvgen_own_work_begin(void);
void nvgen_own_work_end(uint64_t began);

void nvgen_expressions_begin_slowly(struct nvgen_thread *thread, const void *site);
uint64_t nvgen_expressions_end_slowly(struct nvgen_thread *thread);

/* Around the expressions that come before a call, or after it. `site` is any address that tells
 * them from others. The end gives the time to report, which is 0 unless this call was timed. */
static inline void nvgen_expressions_begin(struct nvgen_thread *thread, const void *site)
{
    if (LOAD(nvgen_recorder))
        nvgen_expressions_begin_slowly(thread, site);
}

static inline uint64_t nvgen_expressions_end(struct nvgen_thread *thread)
{
    return UNLIKELY(thread->stopwatch) ? nvgen_expressions_end_slowly(thread) : 0;
}

#endif
