#include "emit/wrappers.h"

#include "emit/about.h"
#include "emit/expressions.h"
#include "emit/template.h"

#include <ctype.h>
#include <inttypes.h>

static const char *in_capitals(const char *text)
{
    char *word = copy(text);
    for (char *at = word; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return word;
}

/* What the wrapper's parts are named after. */
static const char *id_of(const struct entry *entry)
{
    const char *symbol = entry->symbol.name;
    if (entry->version)
        symbol = format("%s@%s", symbol, entry->version);
    const char *id = as_identifier(symbol);
    if (!equal(id, symbol))
        id = format("%s_%08" PRIx32, id, (uint32_t)hash_bytes(symbol, strlen(symbol)));
    return format("nvgen_traced_%s", id);
}

static void put_signature(json_t *values, const struct signature *signature)
{
    strings declarations = {0}, names = {0};
    each (parameter, signature->parameters) {
        push(&declarations, parameter->declaration);
        push(&names, parameter->name);
    }
    const char *result = signature->result ? signature->result : "void";
    put_bytes(values, "result", ends_with(result, "*") ? result : format("%s ", result));
    put_flag(values, "returns", signature->result);
    put_bytes(values, "parameters", names.count ? join(declarations, ", ") : "void");
    put_bytes(values, "arguments", join(names, ", "));
}

/* Link mode's sites start with a pointer to the real function. */
static bool is_bare(const struct plan *plan)
{
    return plan->unit->library_name && plan->request->mode != MODE_LINK;
}

static void put_bare(json_t *values, struct nvgen_about about)
{
    put_bytes(values, "numbers",
              format("%d, %d, %d, %d", about.nvgen_kind, about.nvgen_level, about.nvgen_role,
                     about.nvgen_flags));
    static const char *const keys[] = {"symbol", "version", "label", "domain", "category"};
    buffer texts = {0};
    for (size_t i = 0; i < COUNT(keys); i++) {
        append(&texts, i ? ", \"" : "\"");
        for (const char *at = get_text(values, keys[i]); *at; at++)
            if (isalnum((unsigned char)*at) || strchr("_:.-", *at))
                push(&texts, *at);
            else
                appendf(&texts, "\\%03o", (unsigned char)*at);
        push(&texts, '"');
    }
    put_bytes(values, "texts", text_of(texts));
}

static void put_entry(json_t *values, const struct plan *plan, const struct site *site,
                      const struct entry *entry)
{
    static const char *const roles[] = {"PLAIN", "LOADER", "STRUCTOR", "ADJUSTOR",
                                        "DESTRUCTOR_ADJUSTOR"};
    const struct function *function = site->function;
    const char *id = id_of(entry), *symbol = entry->symbol.name;
    put_bytes(values, "file", function->place.file);
    put_number(values, "line", function->place.line);
    put_text(values, "overload", function->parameter_list);
    put_bytes(values, "id", id);
    put_bytes(values, "symbol", symbol);
    put_bytes(values, "version", entry->version ? entry->version : "");
    put_text(values, "label", site->label);
    put_text(values, "domain", site->settings.domain);
    put_text(values, "category", site->settings.category ? site->settings.category : "");
    put_bytes(values, "kind", in_capitals(kind_names[site->settings.kind]));
    put_bytes(values, "level", in_capitals(level_names[site->settings.level]));
    put_bytes(values, "color", format("%#" PRIx32, site->settings.color));
    put_bytes(values, "role", roles[entry->symbol.role]);
    put_flag(values, "wide",
             function->signature.wide || function->signature.is_unsettled || entry->old_version ||
                 plan->request->other_abi);
    put_flag(values, "typed", entry->typed);
    struct nvgen_about about = about_of(plan, site, entry);
    put_flag(values, "virtual", about.nvgen_flags & NVGEN_IS_VIRTUAL);
    put_flag(values, "pointers", about.nvgen_flags & NVGEN_POINTERS_TOO);
    put_bytes(values, "name_hash", format("%#x", about.nvgen_name));
    if (is_bare(plan))
        put_bare(values, about);
    if (entry->typed)
        put_signature(values, &function->signature);

    /* The first symbol that the header describes holds what the function's expressions share. */
    if (site->expressions && !entry->old_version) {
        const struct entry *first = site->entries.items;
        while (first->old_version)
            first++;
        put_bytes(values, "extras", format("%s__extras", id_of(first)));
        put_flag(values, "defines_extras", entry == first);
        put_expressions(values, plan, site, site->expressions);
    }
    if (entry->version) {
        put_bytes(values, "versioned",
                  format("%s%s%s", symbol, entry->old_version ? "@" : "@@", entry->version));
        symbol = format("%s__entry", id);
    }
    put_bytes(values, "entry",
              plan->request->mode == MODE_LINK ? format("__wrap_%s", symbol) : symbol);
}

static int by_hash(const void *a, const void *b)
{
    uint32_t first = symbol_hash((*(const struct entry *const *)a)->symbol.name),
             second = symbol_hash((*(const struct entry *const *)b)->symbol.name);
    return first != second ? (first > second ? 1 : -1)
                           : strcmp((*(const struct entry *const *)a)->symbol.name,
                                    (*(const struct entry *const *)b)->symbol.name);
}

/* Calls reach shipped wrappers by their symbols, so their index only says that they are there. */
static void put_index(json_t *values, const struct plan *plan)
{
    LIST(const struct entry *) listed = {0};
    each (site, plan->sites)
        each (entry, site->entries)
            if (!site->reason && plan->request->mode != MODE_SHIP)
                push(&listed, entry);
    sort_list(listed, by_hash);
    put_number(values, "listed", listed.count);
    json_t *listings = put_array(values, "listings");
    each (entry, listed) {
        json_t *listing = add_object(listings);
        put_bytes(listing, "hash", format("0x%08" PRIx32, symbol_hash((*entry)->symbol.name)));
        put_bytes(listing, "id", id_of(*entry));
    }
}

buffer emit_wrappers(const struct plan *plan, strings includes)
{
    json_t *values = json_object(), *entries = put_array(values, "entries");
    uint32_t hash = 0; /* two files of one name may meet in a link */
    each (site, plan->sites)
        each (entry, site->entries)
            if (!site->reason) {
                put_entry(add_object(entries), plan, site, entry);
                hash ^= (uint32_t)hash_bytes(entry->symbol.name, strlen(entry->symbol.name));
            }
    put_index(values, plan);
    const char *mode = mode_names[plan->request->mode];
    put_text(values, "name", plan->name);
    put_bytes(values, "library",
              format("nvgen_library_%s_%08" PRIx32, as_identifier(plan->name), hash));
    put_bytes(values, "mode", mode);
    put_bytes(values, "MODE", in_capitals(mode));
    put_flag(values, mode, true);
    put_flag(values, "bare", is_bare(plan));
    put_byte_list(values, "sonames", plan->request->sonames);
    put_flag(values, "cxx", plan->unit->language != LANGUAGE_C);
    put_flag(values, "mixed", plan->unit->language != LANGUAGE_C && plan->unit->has_c);
    put_flag(values, "expressions", plan_has_expressions(plan));
    if (plan->unit->wrappers_include_inputs ||
        (plan->unit->language != LANGUAGE_C && plan_has_expressions(plan)))
        put_byte_list(values, "includes", includes);
    return fill_template("wrappers", values);
}

static bool has_versions(const struct plan *plan)
{
    each (site, plan->sites)
        each (entry, site->entries)
            if (entry->version)
                return true;
    return false;
}

/* In the library's order: a reference with no version gets the first. */
buffer emit_version_script(const struct plan *plan)
{
    if (!has_versions(plan))
        return (buffer){0};
    json_t *values = json_object();
    put_byte_list(values, "versions", plan->request->library->version_names);
    return fill_template("versions", values);
}
