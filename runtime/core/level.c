/* A guard compares its level with nvgen_threshold inline, so one that is off never reaches the
 * runtime, and a report could not say that it is missing. Under the recorder that variable is
 * therefore left undecided until some range has turned out to be hidden. Guards and constant scopes
 * that are on lose nothing by that. Other ranges by hand have to ask on each call meanwhile, so the
 * variable is also set once they have done that often. */
#include "core/level.h"

#include "core/lock.h"
#include "core/settings.h"
#include "core/startup.h"
#include "core/thread.h"
#include "core/tool.h"
#include "nvgen_hand.h"

enum { MOST_QUESTIONS = 10000 };

int nvgen_threshold = NVGEN_UNDECIDED;
static int decided = NVGEN_UNDECIDED;
static bool is_done_watching, has_hidden;

static void set_threshold(int level)
{
    bool watches = !is_done_watching && LOAD(nvgen_recorder) && level > NVGEN_LEVEL_NONE &&
                   level < NVGEN_LEVEL_ALL;
    STORE(decided, level);
    STORE(nvgen_threshold, watches ? NVGEN_UNDECIDED : level);
}

static void stop_watching(void *unused)
{
    (void)unused;
    is_done_watching = true;
    set_threshold(decided);
}

/* A scope whose cell is full looks only at the variable, so that must tell a lower level. */
void nvgen_threshold_update(void)
{
    is_done_watching |= decided != NVGEN_UNDECIDED;
    set_threshold(!nvgen_tool_was_sought() ? NVGEN_UNDECIDED
                  : nvgen_tool             ? nvgen_settings_level()
                                           : NVGEN_LEVEL_NONE);
}

static void decide(void *unused)
{
    (void)unused;
    int level = nvgen_settings_level();
    set_threshold(level > NVGEN_LEVEL_NONE && nvgen_tool_load() ? level : NVGEN_LEVEL_NONE);
}

int nvgen_decided_threshold(void)
{
    if (UNLIKELY(LOAD(decided) == NVGEN_UNDECIDED))
        nvgen_first_call(decide, NULL);
    int threshold = LOAD(decided);
    return threshold == NVGEN_UNDECIDED ? NVGEN_LEVEL_NONE : threshold;
}

void nvgen_note_hidden(void)
{
    if (has_hidden || !LOAD(nvgen_recorder) || nvgen_settings_level() == NVGEN_LEVEL_NONE ||
        !nvgen_tool_load())
        return;
    STORE(has_hidden, true);
    if (nvgen_recorder)
        nvgen_recorder->hidden();
    stop_watching(NULL);
}

static void note_hidden(void *unused)
{
    (void)unused;
    nvgen_note_hidden();
}

bool nvgen_level_is_on(int level)
{
    int threshold = nvgen_decided_threshold();
    if (level > threshold && threshold > NVGEN_LEVEL_NONE && level <= NVGEN_LEVEL_ALL &&
        !LOAD(has_hidden) && LOAD(nvgen_recorder))
        nvgen_with_lock(note_hidden, NULL);
    return level <= threshold;
}

int nvgen_threshold_for(int level)
{
    static unsigned questions;
    if (nvgen_level_is_on(level) &&
        __atomic_add_fetch(&questions, 1, __ATOMIC_RELAXED) == MOST_QUESTIONS)
        nvgen_with_lock(stop_watching, NULL);
    return nvgen_decided_threshold();
}
