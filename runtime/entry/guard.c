/* An overlay's guards, and the scopes of nvgen.h once their cells are filled. */
#include "entry/guard.h"

#include "core/counting.h"
#include "core/fields.h"
#include "core/level.h"
#include "core/lock.h"
#include "core/scope.h"
#include "core/startup.h"
#include "core/tool.h"
#include "entry/rehearsal.h"

#include <stdlib.h>
#include <string.h>

enum { LEVEL_AT = 8, KIND_AT, SPAN_AT, TEXTS_AT };
enum { COLOR, LABEL, DOMAIN, CATEGORY, SPAN, TYPES, SPAN_KEY, FIELDS };

static const char *text_at(const char *site, int number)
{
    for (site += TEXTS_AT; number; number--)
        site = nvgen_text_after(site);
    return site;
}

struct nvgen_extras *nvgen_guard_extras(const char *site)
{
    const char *key = text_at(site, SPAN_KEY), *end = text_at(site, FIELDS);
    while (*end)
        end = nvgen_text_after(nvgen_text_after(end));
    size_t size = (size_t)(end + 1 - key);
    struct nvgen_extras *extras = nvgen_locked_allocate(sizeof *extras + size);
    if (extras) {
        extras->span_key = memcpy(extras + 1, key, size);
        extras->fields = nvgen_text_after(extras->span_key);
        extras->types_vary = strchr(text_at(site, TYPES), '?') != NULL;
        extras->span_is_memory = site[SPAN_AT] == 'm';
    }
    return extras;
}

struct search {
    const char *site;
    uint64_t key;
    struct nvgen_site_record *record;
};

__attribute__((cold)) static void add_record(void *data)
{
    struct search *search = data;
    const char *site = search->site, *span = text_at(site, SPAN);
    search->record = nvgen_site_add(
        search->key,
        &(struct nvgen_description){.kind = site[KIND_AT] - '0',
                                    .color = (uint32_t)strtoul(text_at(site, COLOR), NULL, 16),
                                    .label = text_at(site, LABEL),
                                    .domain = text_at(site, DOMAIN),
                                    .category = text_at(site, CATEGORY),
                                    .span = *span ? span : NULL,
                                    .span_is_memory = site[SPAN_AT] == 'm'});
    if (search->record && search->record->on)
        nvgen_note_way(search->record->on, WAY_GUARD);
}

struct nvgen_site_record *nvgen_guard_record(nvgen_cell *cell, const char *site)
{
    if (!nvgen_level_is_on(site[LEVEL_AT] - '0') || LOAD(*cell) == NVGEN_CELL_OFF)
        return NULL;
    struct search search = {.site = site, .record = (struct nvgen_site_record *)LOAD(*cell)};
    if (search.record)
        return search.record;
    __builtin_memcpy(&search.key, site, sizeof search.key);
    if (!(search.record = nvgen_site_find(search.key)))
        nvgen_first_call(add_record, &search);
    if (!search.record)
        return NULL;
    nvgen_cell held = nvgen_cell_of(search.record);
    STORE(*cell, held);
    return held == NVGEN_CELL_OFF ? NULL : search.record;
}

/* The cell of a scope by hand is full, so its site is never read. An owned scope has no place. */
__attribute__((noinline)) static uint64_t push_slowly(nvgen_cell *cell, const char *site,
                                                      void *stack, void *place)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)stack);
    if (!thread)
        return 0;
    nvgen_cell held = LOAD(*cell);
    const struct nvgen_site_record *record = !site || held > NVGEN_CELL_OFF
                                                 ? (const struct nvgen_site_record *)held
                                                 : nvgen_guard_record(cell, site);
    const struct nvgen_range *range = record ? LOAD(record->on) : NULL;
    uint64_t token =
        range ? nvgen_scope_push_slowly(thread, range, &range->event, stack, place) : 0;
    nvgen_runtime_leave(thread);
    return token;
}

static inline uint64_t push(struct nvgen_thread *thread, const struct nvgen_range *range,
                            uintptr_t position, void *place)
{
    uint64_t token = nvgen_scope_push(thread, range, &range->event, position, place);
    nvgen_runtime_leave(thread);
    return token;
}

/* A record starts with its range. */
nvgen_word nvgen_guard_push(void *cell, const void *site, void *stack)
{
    nvgen_cell held = LOAD(*(nvgen_cell *)cell);
    uintptr_t position = nvgen_scope_position(stack);
    if (LIKELY(held > NVGEN_CELL_OFF) &&
        nvgen_count_call((const struct nvgen_range *)held, position))
        return 0;
    struct nvgen_thread *thread =
        LIKELY(held > NVGEN_CELL_OFF) ? nvgen_runtime_try((uintptr_t)stack) : NULL;
    if (thread &&
        UNLIKELY(nvgen_scope_abandoned(thread, position, cell) || thread->top >= thread->limit))
        thread = nvgen_runtime_give_up(thread);
    if (UNLIKELY(!thread))
        return push_slowly(cell, site, stack, cell);
    return push(thread, (const struct nvgen_range *)held, position, cell);
}

__attribute__((noinline)) nvgen_word nvgen_guard_enter_here(const char *site)
{
    return push_slowly(&(nvgen_cell){0}, site, __builtin_dwarf_cfa(), __builtin_return_address(0));
}

nvgen_word nvgen_owned_push(void *cell, const void *unused, void *stack)
{
    (void)unused;
    const struct nvgen_range *range = (const struct nvgen_range *)LOAD(*(nvgen_cell *)cell);
    if (nvgen_count_call(range, nvgen_scope_position(stack)))
        return 0;
    struct nvgen_thread *thread = nvgen_runtime_try_push(nvgen_scope_position(stack) - 1);
    if (thread && UNLIKELY(nvgen_ended_elsewhere(thread->top)))
        thread = nvgen_runtime_give_up(thread);
    if (UNLIKELY(!thread))
        return push_slowly(cell, NULL, stack, NULL);
    return push(thread, range, nvgen_owned_position(thread), NULL);
}

__attribute__((noinline)) static void leave_slowly(uint64_t token, void *stack)
{
    struct nvgen_thread *thread = nvgen_runtime_enter((uintptr_t)stack);
    if (thread) {
        nvgen_pop_scope(thread, token);
        nvgen_runtime_leave(thread);
    }
}

void nvgen_guard_pop(nvgen_word token, void *stack)
{
    struct nvgen_thread *thread = nvgen_runtime_try((uintptr_t)stack);
    if (thread && UNLIKELY(nvgen_token_of(thread->top) != token))
        thread = nvgen_runtime_give_up(thread);
    if (UNLIKELY(!thread))
        return leave_slowly(token, stack);
    nvgen_pop(thread);
    nvgen_runtime_leave(thread);
}

__attribute__((noinline)) void nvgen_guard_leave_here(nvgen_word token)
{
    nvgen_guard_pop(token, __builtin_dwarf_cfa());
}

__attribute__((noinline)) nvgen_word nvgen_call_here(void *first, const void *second,
                                                     nvgen_entry_fn *entry)
{
    return entry(first, second ? second : __builtin_return_address(0), __builtin_dwarf_cfa());
}
