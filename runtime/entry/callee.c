#include "entry/callee.h"

#include "core/table.h"
#include "core/thread.h"
#include "loader/stubs.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_PART = 127 };

struct answer {
    struct nvgen_entry entry;
    unsigned generation;
    bool matches;
};

static char *put_part(char *at, const char *text)
{
    at = mempcpy(at, text, strnlen(text, LONGEST_PART));
    *at = '\0';
    return at;
}

static void put_soname(struct dl_phdr_info *info, void *name)
{
    struct nvgen_object object;
    if (nvgen_object_open(&object, info))
        put_part(name, nvgen_object_name(&object));
}

__attribute__((cold, noinline)) static bool matches(nvgen_fn real, const char *symbol,
                                                    const char *const *globs)
{
    char name[2 * (LONGEST_PART + 1)] = "";
    nvgen_with_object_at((const void *)real, put_soname, name);
    put_part(put_part(name + strlen(name), ":"), symbol);
    while (*globs && fnmatch(*globs, name, 0) != 0)
        globs++;
    return *globs;
}

bool nvgen_callee_matches(nvgen_fn real, const char *symbol, const char *const *globs)
{
    static unsigned state_key;
    struct nvgen_thread *thread = nvgen_thread();
#ifdef NVGEN_REDIRECTS
    /* A lazy slot's first call goes to the loader's resolver. */
    const struct nvgen_redirect *lazy = nvgen_redirect_at((const void *)real);
    if (lazy && lazy->guess)
        real = lazy->guess->target;
#endif
    struct nvgen_table *answers = nvgen_state(thread, &state_key, sizeof *answers);
    uint64_t key = nvgen_key_of_number(
        nvgen_key_of_number(nvgen_key_of_number(0, (uintptr_t)real), (uintptr_t)symbol),
        (uintptr_t)globs);
    struct answer *answer = answers ? (struct answer *)nvgen_table_find(answers, key) : NULL;
    if (answers && !answer && (answer = nvgen_allocate(&thread->storage->arena, sizeof *answer))) {
        answer->entry.key = key;
        nvgen_table_add(answers, &answer->entry, &thread->storage->arena);
    }
    if (!answer)
        return matches(real, symbol, globs);
    unsigned now = nvgen_generation();
    if (answer->generation != now) {
        answer->matches = matches(real, symbol, globs);
        answer->generation = now;
    }
    return answer->matches;
}
