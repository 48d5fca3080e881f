#include "emit/table.h"

#include "emit/about.h"
#include "loader/table_format.h"

typedef LIST(
    struct nvgen_listing) listings; /* with each record's position in place of its offset */

static size_t put_aligned(buffer *out, const void *bytes, size_t size)
{
    while (out->count % sizeof(int32_t))
        push(out, '\0');
    if (size)
        append_bytes(out, bytes, size);
    return out->count - size;
}

static void put_string(buffer *out, const char *text)
{
    append_bytes(out, text, strlen(text) + 1);
}

static size_t put_list(buffer *out, strings list)
{
    size_t start = out->count;
    each (text, list)
        put_string(out, *text);
    put_string(out, "");
    return start;
}

/* Makes the offset at one position lead to another. */
static void point(buffer *out, size_t from, size_t to)
{
    int32_t offset = (int32_t)(to - from);
    memcpy(out->items + from, &offset, sizeof offset);
}

static void put_record(buffer *out, listings *index, struct nvgen_about about, strings texts)
{
    size_t record = put_aligned(out, (int32_t[PARTS]){0}, PARTS * sizeof(int32_t));
    size_t start = put_aligned(out, &about, sizeof about);
    point(out, record + PART_ABOUT * sizeof(int32_t), start);
    each (text, texts)
        put_string(out, *text);
    push(index, {symbol_hash(texts.items[0]), (int)record});
}

/* A function that cannot be wrapped is there too, so that a call of it is reported. */
static void put_site(buffer *out, listings *index, const struct plan *plan, const struct site *site)
{
    const struct settings *settings = &site->settings;
    each (entry, site->entries)
        if (!site->reason)
            put_record(out, index, about_of(plan, site, entry),
                       STRINGS(entry->symbol.name, "", as_utf8(site->label),
                               as_utf8(settings->domain),
                               as_utf8(settings->category ? settings->category : "")));
    each (symbol, site->function->symbols)
        if (site->missed && !site->function->is_variable)
            put_record(out, index, (struct nvgen_about){.nvgen_flags = NVGEN_IS_SKIPPED},
                       STRINGS(symbol->name, "", explain(site->reason), "", ""));
}

static int by_hash(const void *a, const void *b)
{
    const struct nvgen_listing *first = a, *second = b;
    return first->nvgen_hash != second->nvgen_hash
               ? (first->nvgen_hash > second->nvgen_hash ? 1 : -1)
               : first->nvgen_record - second->nvgen_record;
}

static size_t put_index(buffer *out, const struct plan *plan)
{
    listings index = {0};
    for (size_t i = 0; plan && i < plan->sites.count; i++)
        put_site(out, &index, plan, &plan->sites.items[i]);
    sort_list(index, by_hash);
    struct nvgen_index head = {.nvgen_count = (unsigned)index.count};
    size_t start = put_aligned(out, &head, sizeof head);
    each (listing, index) {
        size_t at = put_aligned(out, listing, sizeof *listing);
        point(out, at + offsetof(struct nvgen_listing, nvgen_record),
              (size_t)listing->nvgen_record);
    }
    return start;
}

buffer emit_table(const struct table *table)
{
    buffer out = {0};
    struct table_header header = {.flags = table->flags,
                                  .call_site_count = (uint32_t)table->call_sites.count};
    put_aligned(&out, &header, sizeof header);
    point(&out, offsetof(struct table_header, name), put_list(&out, STRINGS(table->name)));
    point(&out, offsetof(struct table_header, messages), put_list(&out, table->messages));
    point(&out, offsetof(struct table_header, companions), put_list(&out, table->companions));
    point(&out, offsetof(struct table_header, index), put_index(&out, table->plan));
    point(&out, offsetof(struct table_header, call_sites),
          put_aligned(&out, table->call_sites.items,
                      table->call_sites.count * sizeof *table->call_sites.items));
    header.size = (uint32_t)out.count;
    memcpy(out.items + offsetof(struct table_header, size), &header.size, sizeof header.size);
    return out;
}
