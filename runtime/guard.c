/* The guards of an overlay. */
#include "guard.h"

#include "lock.h"
#include "scope.h"
#include "settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 4096 };
enum { LEVEL_AT = 8, KIND_AT, SPAN_AT, TEXTS_AT };
enum { COLOR, LABEL, DOMAIN, CATEGORY, SPAN, FIELDS };

static struct nvgen_guarded *known[BUCKETS];

static const char *text_at(const char *site, int number)
{
    for (site += TEXTS_AT; number; number--)
        site += strlen(site) + 1;
    return site;
}

const char *nvgen_guard_fields(const char *site)
{
    return text_at(site, FIELDS);
}

static inline uint64_t key_of(const char *site)
{
    uint64_t key;
    __builtin_memcpy(&key, site, sizeof key);
    return key;
}

/* A key's bytes have six bits each. */
static inline struct nvgen_guarded **bucket_of(uint64_t key)
{
    return &known[(key ^ key >> 18) % BUCKETS];
}

static inline struct nvgen_guarded *find(uint64_t key)
{
    struct nvgen_guarded *guarded = LOAD(*bucket_of(key));
    while (LIKELY(guarded) && UNLIKELY(guarded->key != key))
        guarded = guarded->next;
    return guarded;
}

static const struct nvgen_range *range_for(const char *site, int kind, const char *label,
                                           const char *category)
{
    uint32_t color = (uint32_t)strtoul(text_at(site, COLOR), NULL, 16);
    return *label && nvgen_settings_filter(label)
               ? nvgen_range_named(kind, color, text_at(site, DOMAIN), label, category)
               : NULL;
}

static struct nvgen_guarded *add(const char *site)
{
    static struct nvgen_arena arena;
    struct nvgen_guarded *guarded = nvgen_allocate(&arena, sizeof *guarded);
    if (!guarded)
        return NULL;
    const char *category = text_at(site, CATEGORY);
    bool is_memory = site[SPAN_AT] == 'm';
    *guarded = (struct nvgen_guarded){
        .key = key_of(site),
        .next = *bucket_of(key_of(site)),
        .range = range_for(site, site[KIND_AT] - '0', text_at(site, LABEL), category),
        .span = range_for(site, NVGEN_KIND_UNIQUE, text_at(site, SPAN),
                          is_memory ? "memory" : category),
        .level = site[LEVEL_AT] - '0',
        .span_is_memory = is_memory};
    guarded->scoped = site[KIND_AT] - '0' == NVGEN_KIND_SCOPED ? guarded->range : NULL;
    STORE(*bucket_of(guarded->key), guarded);
    return guarded;
}

struct nvgen_guarded *nvgen_guarded_for(const char *site, bool *on)
{
    *on = site[LEVEL_AT] - '0' <= nvgen_decided_threshold();
    struct nvgen_guarded *guarded = find(key_of(site));
    if (guarded || !(*on || LOAD(nvgen_ids_in_use)) || !nvgen_lock())
        return guarded;
    guarded = find(key_of(site));
    guarded = guarded ? guarded : add(site);
    nvgen_unlock();
    return guarded;
}

__attribute__((noinline)) static uint64_t enter_slowly(const char *site, void *stack, void *place)
{
    if (!nvgen_busy_begin((uintptr_t)stack))
        return 0;
    int saved = errno;
    bool on;
    const struct nvgen_guarded *guarded = nvgen_guarded_for(site, &on);
    const struct nvgen_range *range = guarded && on ? guarded->range : NULL;
    struct nvgen_thread *thread = range ? nvgen_thread() : NULL;
    uint64_t token = 0;
    if (thread && range->kind == NVGEN_KIND_MARK) {
        TOOL(nvtxDomainMarkEx)(range->domain, &range->attributes);
    } else if (thread) {
        uintptr_t position = nvgen_scope_position(thread, (uintptr_t)stack, (uintptr_t)place);
        if (nvgen_thread_open(thread, range, position))
            token = nvgen_scope_token(thread, thread->top, (uintptr_t)place);
    }
    errno = saved;
    nvgen_busy_end();
    return token;
}

uint64_t nvgen_guard_enter_from(const char *site, void *stack, void *place)
{
    const struct nvgen_guarded *guarded = find(key_of(site));
    int threshold = LOAD(nvgen_threshold);
    uint64_t token = 0;
    if (LIKELY(guarded && guarded->scoped && threshold != NVGEN_UNDECIDED &&
               guarded->level <= threshold))
        token =
            nvgen_scope_push_quickly(guarded->scoped, (uintptr_t)stack, (uintptr_t)place, false);
    return LIKELY(token) ? token : enter_slowly(site, stack, place);
}

__attribute__((noinline)) uint64_t nvgen_guard_enter_here(const char *site)
{
    return nvgen_guard_enter_from(site, __builtin_dwarf_cfa(), __builtin_return_address(0));
}

void nvgen_guard_leave_from(uint64_t token, void *stack)
{
    if (UNLIKELY(!nvgen_quick_pop(token, (uintptr_t)stack)))
        nvgen_scope_leave(token, (uintptr_t)stack);
}

__attribute__((noinline)) void nvgen_guard_leave_here(uint64_t token)
{
    nvgen_guard_leave_from(token, __builtin_dwarf_cfa());
}
