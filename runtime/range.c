#include "range.h"

#include "lock.h"
#include "lookup.h"
#include "support.h"

#include <string.h>

/* Category numbers start clear of those that a library's hand-written NVTX is likely to use. */
enum { BUCKETS = 4096, FIRST_CATEGORY = 10001 };

enum name_kind { DOMAIN, CATEGORY, LABEL, NO_LABEL };

/* A string that the tool has been told about. */
struct name {
    struct name *next;
    const struct name *domain;
    enum name_kind kind;
    const char *text;
    union {
        nvtxDomainHandle_t domain;
        nvtxStringHandle_t label;
        uint32_t category;
    } handle;
    struct variant *variants;
};

/* Sites with one label may differ in kind, colour or category. */
struct variant {
    struct nvgen_range range;
    uint32_t color; /* as it was asked for */
    struct variant *next;
};

static struct name *names[BUCKETS];
static struct nvgen_arena arena;

static const char *after(const volatile char *text)
{
    while (*text++)
        continue;
    return (const char *)text;
}

struct nvgen_names nvgen_names_of(const struct nvgen_about *about)
{
    struct nvgen_names found = {.symbol = (const char *)(about + 1)};
    found.version = after(found.symbol);
    found.label = after(found.version);
    found.domain = after(found.label);
    found.category = after(found.domain);
    return found;
}

static void introduce(struct name *name)
{
    static uint32_t next_category = FIRST_CATEGORY;
    switch (name->kind) {
    case DOMAIN:
        name->handle.domain = nvtxDomainCreateA(name->text);
        break;
    case CATEGORY:
        name->handle.category = next_category++;
        nvtxDomainNameCategoryA(name->domain->handle.domain, name->handle.category, name->text);
        break;
    case LABEL:
        name->handle.label = nvtxDomainRegisterStringA(name->domain->handle.domain, name->text);
        break;
    case NO_LABEL:
        break;
    }
}

static struct name **bucket_of(const char *text)
{
    return &names[nvgen_hash(text, strlen(text)) % BUCKETS];
}

/* Names and variants are complete before they are linked in, so reading them needs no lock. */
static struct name *known_name(enum name_kind kind, const struct name *domain, const char *text)
{
    struct name *name = LOAD(*bucket_of(text));
    while (name && (name->kind != kind || name->domain != domain || strcmp(name->text, text) != 0))
        name = name->next;
    return name;
}

static struct name *intern(enum name_kind kind, const struct name *domain, const char *text)
{
    struct name **bucket = bucket_of(text), *name = known_name(kind, domain, text);
    if (name)
        return name;
    name = nvgen_allocate(&arena, sizeof *name);
    text = nvgen_copy(&arena, text);
    if (!name || !text)
        return NULL;
    *name = (struct name){.next = *bucket, .domain = domain, .kind = kind, .text = text};
    introduce(name);
    STORE(*bucket, name);
    return name;
}

/* By all that stands before the function's own name. An operator's name may hold "::" too. */
uint32_t nvgen_automatic_color(const char *label)
{
    static const uint32_t palette[] = {0x76B900, 0x3C8DDE, 0xF29E2E, 0xD9534F, 0x9B6FD0, 0x20B2A6,
                                       0xE377B8, 0xB5A526, 0x5C6BC0, 0xA9714B, 0x45B8E0, 0xF07850,
                                       0x3FA060, 0xC050C8, 0x7F98A8, 0xE6C229};
    size_t length = 0;
    for (const char *at = label; (at = strstr(at, "::")); at += 2) {
        length = (size_t)(at - label);
        if (strncmp(at, "::operator ", strlen("::operator ")) == 0)
            break;
    }
    uint32_t hash = nvgen_hash(label, length);
    return 0xFF000000 | palette[(hash ^ hash >> 16) % (sizeof palette / sizeof *palette)];
}

static bool tool_takes(int kind)
{
    static bool loaded;
    if (!loaded) {
        loaded = true;
        void *pending = nvgen_swap_dlerror(NULL);
        nvtxInitialize(NULL);
        nvgen_lock_meet_tool();
        nvgen_swap_dlerror(pending);
    }
    if (kind == NVGEN_KIND_SCOPED)
        return TOOL(nvtxDomainRangePushEx) && TOOL(nvtxDomainRangePop);
    if (kind == NVGEN_KIND_UNIQUE)
        return TOOL(nvtxDomainRangeStartEx) && TOOL(nvtxDomainRangeEnd);
    return TOOL(nvtxDomainMarkEx);
}

bool nvgen_tool_listens(void)
{
    return tool_takes(NVGEN_KIND_SCOPED) || tool_takes(NVGEN_KIND_UNIQUE) ||
           tool_takes(NVGEN_KIND_MARK);
}

static const struct nvgen_range *known_variant(const struct name *label, int kind, uint32_t color,
                                               uint32_t category)
{
    for (const struct variant *variant = LOAD(label->variants); variant; variant = variant->next)
        if (variant->range.kind == kind && variant->color == color &&
            variant->range.attributes.category == category)
            return &variant->range;
    return NULL;
}

static const struct nvgen_range *find_variant(struct name *label, int kind, uint32_t color,
                                              uint32_t category)
{
    const struct nvgen_range *known = known_variant(label, kind, color, category);
    if (known)
        return known;
    struct variant *variant = nvgen_allocate(&arena, sizeof *variant);
    if (!variant)
        return NULL;
    nvtxEventAttributes_t *attributes = &variant->range.attributes;
    attributes->version = NVTX_VERSION;
    attributes->size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes->category = category;
    attributes->colorType = NVTX_COLOR_ARGB;
    attributes->color = color ? color : nvgen_automatic_color(label->text);
    if (label->handle.label) {
        attributes->messageType = NVTX_MESSAGE_TYPE_REGISTERED;
        attributes->message.registered = label->handle.label;
    } else { /* a tool need not register strings */
        attributes->messageType = NVTX_MESSAGE_TYPE_ASCII;
        attributes->message.ascii = label->text;
    }
    variant->range.domain = label->domain->handle.domain;
    variant->range.kind = kind;
    variant->range.label = label->text;
    variant->next = label->variants;
    variant->color = color;
    STORE(label->variants, variant);
    return &variant->range;
}

const struct nvgen_range *nvgen_range_named(int kind, uint32_t color, const char *domain,
                                            const char *label, const char *category)
{
    const struct name *in = tool_takes(kind) ? intern(DOMAIN, NULL, domain) : NULL;
    struct name *name = in ? intern(label ? LABEL : NO_LABEL, in, label ? label : "") : NULL;
    if (!name)
        return NULL;
    const struct name *group = *category ? intern(CATEGORY, in, category) : NULL;
    return find_variant(name, kind, color, group ? group->handle.category : 0);
}

const struct nvgen_range *nvgen_range_known(const char *domain, const char *label, int kind)
{
    const struct name *in = known_name(DOMAIN, NULL, domain);
    const struct name *name =
        in ? known_name(label ? LABEL : NO_LABEL, in, label ? label : "") : NULL;
    return name ? known_variant(name, kind, 0, 0) : NULL;
}
