#include "names.h"

#include "core/support.h"
#include "file.h"
#include "shapes.h"
#include "text.h"

#include <string.h>

/* Each sort of name has a limit of its own, so that "step 17" and "Db::get(key=abc)" and their like
 * do not use up the room of a "finish" that comes later. Past the limits there are stand-ins, which
 * `report --group` puts in the same row as the names that they stand for. A label that comes late
 * still keeps its first few values. */
enum { PLAIN, NUMBERED, VALUED, REGISTERED };
enum {
    MOST_TEXTS = 10000,
    MOST_SHAPES = 1000,
    MOST_LATE_VALUES = 16, /* of one label */
    MOST_REGISTERED = 100000,
    MOST_CATEGORIES = 10000,
    MOST_REPEATED_NAMES = 1024,
    RECENT_THREADS = 256,
    BUCKETS = 16384
};

/* Beside the sorts there is a pool for the stand-ins of labels, and one for their late values. */
enum { MOST_NAMES = (REGISTERED + 2) * MOST_TEXTS + MOST_REGISTERED + 2 * MOST_SHAPES + 1 };

struct category {
    const struct name *domain, *name;
    uint32_t number;
    struct category *next;
};

static struct name names[MOST_NAMES];
static struct name *buckets[BUCKETS];
static unsigned name_count, taken[REGISTERED + 1];
static struct category *categories;
static struct nvgen_arena arena;

bool name_is_valid(const struct name *name)
{
    uintptr_t offset = (uintptr_t)name - (uintptr_t)names;
    return offset < LOAD(name_count) * sizeof *name && offset % sizeof *name == 0;
}

const char *name_text(const struct name *name)
{
    return !name ? "" : name_is_valid(name) ? name->text : "(bad handle)";
}

static const struct name *find(const char *text, uint32_t hash)
{
    const struct name *name = LOAD(buckets[hash % BUCKETS]);
    while (name && (name->hash != hash || strcmp(name->text, text) != 0))
        name = name->next;
    return name;
}

static const struct name *intern(const char *text, unsigned *count, unsigned most)
{
    uint32_t hash = nvgen_hash(text, strlen(text));
    const struct name *name = find(text, hash);
    if (name || LOAD(*count) >= most)
        return name;
    file_lock();
    name = find(text, hash);
    if (!name && *count < most && (text = nvgen_copy(&arena, text))) {
        names[name_count] = (struct name){text, hash, buckets[hash % BUCKETS]};
        name = &names[name_count];
        STORE(name_count, name_count + 1);
        STORE(buckets[hash % BUCKETS], (struct name *)name);
        STORE(*count, *count + 1);
    }
    file_unlock();
    return name;
}

static int sort_of(const char *text)
{
    return shape_values_at(text) ? VALUED : strpbrk(text, "0123456789") ? NUMBERED : PLAIN;
}

bool name_may_vary(const struct name *name)
{
    return sort_of(name->text) != PLAIN;
}

const struct name *name_stand_in(const char *text)
{
    static unsigned shapes[REGISTERED], others;
    char shape[LONGEST_WIDE_NAME];
    int sort = sort_of(text);
    shape_of(text, shape, sizeof shape);
    const struct name *name =
        intern(shape, &shapes[sort], sort == VALUED ? MOST_TEXTS : MOST_SHAPES);
    return name ? name : intern("(other names)", &others, 1);
}

/* Null once the label that the stand-in is for has had its share. */
static const struct name *late_values(const char *text, const struct name *stand_in)
{
    static unsigned char given[MOST_NAMES];
    static unsigned count;
    unsigned char *own = &given[stand_in - names];
    return LOAD(*own) < MOST_LATE_VALUES && __atomic_add_fetch(own, 1, __ATOMIC_RELAXED)
               ? intern(text, &count, MOST_TEXTS)
               : NULL;
}

const struct name *name_for(const char *text, bool is_registered)
{
    int sort = is_registered ? REGISTERED : sort_of(text);
    const struct name *name =
        intern(text, &taken[sort], is_registered ? MOST_REGISTERED : MOST_TEXTS);
    if (name)
        return name;
    const struct name *stand_in = name_stand_in(text);
    if (stand_in && sort == VALUED && (name = late_values(text, stand_in)))
        return name;
    if (!stand_in || strcmp(stand_in->text, text) != 0)
        file_set_flag(TRACE_NAMES_CAPPED);
    return stand_in;
}

static void write_name(enum trace_type type, uint32_t number, const struct name *domain,
                       const struct name *name)
{
    struct trace_name fixed = {.record.type = type, .number = number};
    const char *strings[] = {name_text(domain), name_text(name), NULL};
    uint64_t offset;
    file_append(&fixed.record, sizeof fixed, strings, &offset);
}

static struct category *find_category(const struct name *domain, uint32_t number)
{
    struct category *category = categories;
    while (category && (category->domain != domain || category->number != number))
        category = category->next;
    return category;
}

/* A range that came before its category's name finds that in the record. */
void name_category(const struct name *domain, uint32_t number, const char *text)
{
    static unsigned changes;
    const struct name *name = name_for(text, true);
    file_lock();
    struct category *category = find_category(domain, number);
    if ((!category || category->name != name) && changes < MOST_CATEGORIES) {
        changes++;
        if (!category && (category = nvgen_allocate(&arena, sizeof *category))) {
            *category = (struct category){domain, NULL, number, categories};
            categories = category;
        }
        if (category)
            category->name = name;
        if (file_exists())
            write_name(TRACE_CATEGORY, number, domain, name);
    }
    file_unlock();
}

/* Without a timeline, names that are in the file already are written only so many times more. */
void name_thread(uint32_t thread, const char *text, bool each_thread)
{
    static unsigned char written[sizeof names / sizeof *names];
    static struct naming {
        uint32_t thread;
        const struct name *name;
    } recent[RECENT_THREADS];
    static unsigned repeats;
    const struct name *name = name_for(text, false);
    file_lock();
    struct naming *last = &recent[thread % RECENT_THREADS];
    if (name && (last->thread != thread || last->name != name) &&
        (each_thread || !written[name - names] || repeats < MOST_REPEATED_NAMES)) {
        *last = (struct naming){thread, name};
        repeats += written[name - names];
        written[name - names] = true;
        write_name(TRACE_THREAD, thread, NULL, name);
    }
    file_unlock();
}

const char *name_of_category(const struct name *domain, uint32_t number)
{
    const struct category *category = number ? find_category(domain, number) : NULL;
    return category && category->name ? category->name->text : "";
}

const char *name_from_wide(const wchar_t *wide, char text[LONGEST_WIDE_NAME])
{
    struct text given = {(const char *)wide, wide ? SIZE_MAX : 0, sizeof *wide};
    *put_text(text, text + LONGEST_WIDE_NAME - 1, &given) = '\0';
    return text;
}
