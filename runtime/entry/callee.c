#include "entry/callee.h"

#include "core/thread.h"
#include "loader/stubs.h"

#include <fnmatch.h>
#include <string.h>

enum { LONGEST_PART = 127 };

struct nvgen_answer {
    const char *const *globs;
    bool matches;
    struct nvgen_answer *next;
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

/* Of two threads that add an answer at once, one loses it, and asks again the next time. */
__attribute__((cold, noinline)) static bool add_answer(struct nvgen_site *site,
                                                       const struct nvgen_redirect *redirect,
                                                       const char *symbol, const char *const *globs)
{
    char name[2 * (LONGEST_PART + 1)] = "";
    if (redirect)
        put_part(name, redirect->object->soname);
    else
        nvgen_with_object_at((const void *)LOAD(site->nvgen_real), put_soname, name);
    put_part(put_part(name + strlen(name), ":"), symbol);
    const char *const *glob = globs;
    while (*glob && fnmatch(*glob, name, 0) != 0)
        glob++;
    struct nvgen_answer *answer = nvgen_allocate(&nvgen_thread()->storage->arena, sizeof *answer);
    if (answer) {
        *answer = (struct nvgen_answer){globs, *glob, LOAD(site->answers)};
        STORE(site->answers, answer);
    }
    return *glob;
}

bool nvgen_callee_matches(struct nvgen_site *site, const struct nvgen_redirect *redirect,
                          const char *symbol, const char *const *globs)
{
    for (const struct nvgen_answer *answer = LOAD(site->answers); answer; answer = answer->next)
        if (LIKELY(answer->globs == globs))
            return answer->matches;
    return add_answer(site, redirect, symbol, globs);
}
