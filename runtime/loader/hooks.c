#include "loader/hooks.h"

#include "core/jumps.h"
#include "loader/records.h"
#include "loader/redirect.h"
#include "loader/server.h"
#include "loader/sweep.h"
#include "loader/tables.h"

#include <dlfcn.h>

#ifdef NVGEN_REDIRECTS

struct question {
    struct nvgen_redirect *redirect;
    struct nvgen_loaded *user;
    uintptr_t argument;
};

static void ask_by_address(void *data)
{
    struct question *question = data;
    question->redirect = nvgen_redirect_by_address(question->user, (nvgen_fn)question->argument);
    nvgen_server_flush();
}

/* libffi calls the function that ctypes and the like have got from dlsym. A stub in that argument
 * is one that the program never sees. Each thread keeps its answers until objects come or go. */
static uintptr_t foreign_target(struct nvgen_thread *thread, struct nvgen_loaded *user,
                                uintptr_t function)
{
    static unsigned key;
    struct answer {
        struct nvgen_entry entry;
        unsigned generation;
        uintptr_t target;
    };
    struct nvgen_table *answers = nvgen_state(thread, &key, sizeof *answers);
    uint64_t both = nvgen_key_of_number((uintptr_t)user, function);
    struct answer *answer = answers ? (struct answer *)nvgen_table_find(answers, both) : NULL;
    if (answers && !answer && (answer = nvgen_allocate(&thread->storage->arena, sizeof *answer))) {
        answer->entry.key = both;
        nvgen_table_add(answers, &answer->entry, &thread->storage->arena);
    }
    if (answer && answer->generation != nvgen_generation()) {
        struct question question = {.user = user, .argument = function};
        answer->generation = nvgen_generation();
        nvgen_hold_lightly(ask_by_address, &question);
        answer->target = question.redirect ? (uintptr_t)nvgen_stub_of(question.redirect) : function;
    }
    return answer ? answer->target : function;
}

/* Only for what the user has asked for by name: --auto would list every plugin's entry point. */
static void report_lookup(void *data)
{
    static struct nvgen_table reported;
    const struct question *question = data;
    struct nvgen_name name = nvgen_name_of((const char *)question->argument);
    const int32_t *record = nvgen_named_record(name);
    for (const struct nvgen_loaded *loaded = nvgen_first_loaded(); loaded && !record;
         loaded = loaded->next)
        if (nvgen_has_flag(loaded, TABLE_WHOLE))
            record = nvgen_index_find(nvgen_follow(&loaded->table->index), name);
    uint64_t key = nvgen_key_of_number((uintptr_t)question->user, (uintptr_t)record);
    struct nvgen_entry *entry = NULL;
    if (!record || question->user->calls_foreign || nvgen_table_find(&reported, key) ||
        (nvgen_about_of(record)->flags & NVGEN_IS_SKIPPED) ||
        !(entry = nvgen_held_allocate(sizeof *entry)))
        return;
    entry->key = key;
    nvgen_table_add(&reported, entry, &nvgen_held_arena);
    nvgen_report_unreached(
        nvgen_text_of(nvgen_about_of(record), TEXT_LABEL), question->user,
        "it is looked up with dlsym, and a call through a pointer gets no range");
    nvgen_server_flush();
}

static void before_lookup(struct nvgen_thread *thread, struct nvgen_loaded *user,
                          const uintptr_t *arguments)
{
    nvgen_sweep_before_lookup(thread, (void *)arguments[0]);
    if (arguments[1])
        nvgen_hold_entries(report_lookup,
                           &(struct question){.user = user, .argument = arguments[1]});
}

static void report_namespace(void *data)
{
    const struct question *question = data;
    nvgen_report_unreached((const char *)question->argument, question->user,
                           "it is opened with dlmopen, in a namespace that nvgen is not in");
    nvgen_server_flush();
}

void nvgen_run_hook(struct nvgen_thread *thread, const struct nvgen_redirect *hook,
                    uintptr_t *arguments)
{
    if (hook->sort == REDIRECT_FOREIGN)
        arguments[1] = foreign_target(thread, hook->object, arguments[1]);
    else if (hook->sort == REDIRECT_SYMBOL)
        before_lookup(thread, hook->object, arguments);
    else if (hook->sort == REDIRECT_JUMP)
        nvgen_before_jump(thread, (const void *)arguments[0]);
    else if (hook->sort == REDIRECT_CLOSE)
        nvgen_note_closing();
    else if (hook->sort == REDIRECT_OPEN)
        nvgen_sweep_before_opening(thread, hook->object, (int)arguments[1]);
    else if (arguments[0] == LM_ID_BASE)
        nvgen_sweep_before_opening(thread, hook->object, (int)arguments[2]);
    else if (arguments[1])
        nvgen_hold_entries(report_namespace,
                           &(struct question){.user = hook->object, .argument = arguments[1]});
}

#endif
