#include "core/site.h"

#include "core/lock.h"
#include "core/palette.h"
#include "core/settings.h"
#include "core/throttle.h"
#include "core/tool.h"
#include "core/window.h"

#include <string.h>

/* Category numbers start clear of those that a library's hand-written NVTX is likely to use. */
enum { FIRST_CATEGORY = 10001 };

enum name_kind { DOMAIN = 1, CATEGORY, LABEL };

/* A string that the tool has been told about. */
struct name {
    struct nvgen_entry entry;
    const char *text;
    void *handle;
    uint32_t number;
    struct nvgen_tally tally;
};

static struct nvgen_table names, sites;

static struct name *name_for(enum name_kind kind, const struct name *domain, const char *text)
{
    static uint32_t next_category = FIRST_CATEGORY;
    uint64_t key =
        nvgen_key_of_text(nvgen_key_of_number(domain ? domain->entry.key : 0, kind), text);
    struct name *name = CONTAINER(nvgen_table_find(&names, key), struct name, entry);
    if (name)
        return name;
    name = nvgen_locked_allocate(sizeof *name);
    if (!name || !(name->text = nvgen_copy(&nvgen_locked_arena, text)))
        return NULL;
    if (kind == DOMAIN && nvgen_tool->add_domain)
        name->handle = nvgen_tool->add_domain(name->text);
    else if (kind == LABEL && nvgen_tool->add_label)
        name->handle = nvgen_tool->add_label(domain->handle, name->text);
    else if (kind == CATEGORY && nvgen_tool->add_category)
        nvgen_tool->add_category(domain->handle, name->number = next_category++, name->text);
    name->entry.key = key;
    nvgen_table_add(&names, &name->entry, &nvgen_locked_arena);
    return name;
}

uint32_t nvgen_automatic_color(const char *label)
{
    return palette_color(label);
}

/* A unique range that lasts for one call keeps its id in the call's frame. */
static void begin_unique(void *domain, const struct nvgen_event *event)
{
    struct nvgen_frame *frame = nvgen_thread()->top;
    frame->id = 0;
    frame->id = nvgen_tool->start(domain, event);
}

static void end_unique(void *domain)
{
    nvgen_tool->end(domain, nvgen_thread()->top[1].id);
}

/* False if the tool does not take that kind. */
static bool choose_functions(struct nvgen_range *range)
{
    if (range->kind == NVGEN_KIND_SCOPED) {
        range->begin = nvgen_tool->push;
        range->end = nvgen_tool->pop;
    } else if (range->kind == NVGEN_KIND_MARK) {
        range->begin = nvgen_tool->mark;
        range->end = nvgen_end_nothing;
    } else if (nvgen_tool->start && nvgen_tool->end) {
        range->begin = begin_unique;
        range->end = end_unique;
    }
    return range->begin && range->end;
}

/* False if memory has run out. */
static bool describe_range(struct nvgen_site_record *site, const struct nvgen_description *given)
{
    struct nvgen_range *range = &site->range;
    range->kind = given->kind;
    if ((given->label && !nvgen_settings_filter(given->label)) || !choose_functions(range))
        return true;
    const struct name *domain = name_for(DOMAIN, NULL, given->domain);
    struct name *label = domain && given->label ? name_for(LABEL, domain, given->label) : NULL;
    if (!domain || (given->label && !label))
        return false;
    const struct name *category =
        *given->category ? name_for(CATEGORY, domain, given->category) : NULL;
    range->domain = domain->handle;
    range->label = label ? label->text : "";
    range->color = given->color ? given->color : nvgen_automatic_color(range->label);
    range->category = category ? category->number : 0;
    range->handle = label ? label->handle : NULL;
    nvgen_tool->make_event(&range->event, range->label, range->handle, range->color,
                           range->category);
    site->on = range;
    if (label && !nvgen_window_watch(range))
        nvgen_throttle_watch(range, &site->on, &label->tally);
    return true;
}

static uint64_t key_of(const struct nvgen_description *given)
{
    const char *texts[] = {given->label, given->domain, given->category, given->span};
    uint64_t key =
        (uint64_t)given->color << 32 | (uint64_t)given->kind << 1 | given->span_is_memory;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        key = texts[i] ? nvgen_key_of_text(key, texts[i]) : nvgen_key_of_number(key, i);
    return key;
}

struct nvgen_site_record *nvgen_site_find(uint64_t key)
{
    return CONTAINER(nvgen_table_find(&sites, key), struct nvgen_site_record, entry);
}

struct nvgen_site_record *nvgen_site_add(uint64_t key, const struct nvgen_description *given)
{
    if (!nvgen_tool_load())
        return NULL;
    key = key ? key : key_of(given);
    struct nvgen_site_record *site = nvgen_site_find(key);
    if (site)
        return site;
    site = nvgen_locked_allocate(sizeof *site);
    if (!site || !describe_range(site, given))
        return NULL;
    if (given->span) { /* the filter takes a span by its own label */
        const struct nvgen_site_record *span =
            nvgen_site_add(0, &(struct nvgen_description){
                                  .kind = NVGEN_KIND_UNIQUE,
                                  .color = given->color,
                                  .label = given->span,
                                  .domain = given->domain,
                                  .category = given->span_is_memory ? "memory" : given->category});
        site->span = span ? span->on : NULL;
        site->span_is_memory = given->span_is_memory;
    }
    site->entry.key = key;
    nvgen_table_add(&sites, &site->entry, &nvgen_locked_arena);
    return site;
}
