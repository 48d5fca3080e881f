#include "names.h"

#include "../support.h"

#include <string.h>

enum { BUCKETS = 4096 };

struct category {
    const struct name *domain, *name;
    uint32_t number;
    struct category *next;
};

static struct name *names[BUCKETS];
static struct category *categories;
static struct nvgen_arena arena;

const struct name *name_intern(const char *text)
{
    uint32_t hash = nvgen_hash(text, strlen(text));
    struct name *name, **bucket = &names[hash % BUCKETS];
    for (name = *bucket; name; name = name->next)
        if (name->hash == hash && strcmp(name->text, text) == 0)
            return name;
    name = nvgen_allocate(&arena, sizeof *name);
    text = nvgen_copy(&arena, text);
    if (!name || !text)
        return NULL;
    *name = (struct name){text, hash, *bucket};
    return *bucket = name;
}

static struct category *find_category(const struct name *domain, uint32_t number)
{
    struct category *category = categories;
    while (category && (category->domain != domain || category->number != number))
        category = category->next;
    return category;
}

void name_category(const struct name *domain, uint32_t number, const char *text)
{
    struct category *category = find_category(domain, number);
    if (!category && (category = nvgen_allocate(&arena, sizeof *category))) {
        *category = (struct category){domain, NULL, number, categories};
        categories = category;
    }
    if (category)
        category->name = name_intern(text);
}

const char *name_of_category(const struct name *domain, uint32_t number)
{
    const struct category *category = number ? find_category(domain, number) : NULL;
    return category && category->name ? category->name->text : "";
}

const char *name_from_wide(const wchar_t *wide, char text[LONGEST_WIDE_NAME])
{
    static const unsigned char lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    char *at = text;
    for (; wide && *wide && at + sizeof lead < text + LONGEST_WIDE_NAME; wide++) {
        uint32_t code = (uint32_t)*wide;
        if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
            code = 0xFFFD;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *at++ = (char)(lead[more] | code >> (6 * more));
        while (more--)
            *at++ = (char)(0x80 | (code >> (6 * more) & 0x3F));
    }
    *at = '\0';
    return text;
}
