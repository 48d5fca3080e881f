#include "core/environment.h"

#include "core/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The text is copied, since a program that sets its title writes over the original. */
struct kept {
    const struct kept *next;
    char text[]; /* NAME=VALUE */
};

static const struct kept *first;

/* What follows the prefix, or null if the text does not begin with it. */
static const char *after(const char *prefix, const char *text)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool nvgen_environment_keep(void)
{
    /* The usual few variables fit in here, and then the start needs no system call. */
    static _Alignas(max_align_t) char room[512];
    struct nvgen_arena arena = {room, room + sizeof room};
    const struct kept *list = NULL, **end = &list;
    for (char **at = environ; at && *at; at++) {
        if ((**at != 'N' && **at != 'K') ||
            !(after("NVGEN_", *at) || after("NVTX_", *at) || after("KOKKOS_", *at)))
            continue;
        size_t size = strlen(*at) + 1;
        struct kept *kept = nvgen_allocate(&arena, sizeof *kept + size);
        if (!kept)
            break;
        memcpy(kept->text, *at, size);
        *end = kept;
        end = &kept->next;
    }
    STORE(first, list);
    return list;
}

const char *nvgen_variable(const char *name)
{
    const char *value = getenv(name);
    for (const struct kept *kept = LOAD(first); kept && !value; kept = kept->next) {
        const char *rest = after(name, kept->text);
        value = rest && *rest == '=' ? rest + 1 : NULL;
    }
    return value;
}
