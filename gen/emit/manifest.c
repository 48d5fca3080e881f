#include "emit/manifest.h"

#include "base/files.h"
#include "base/json.h"
#include "plan/expressions.h"

enum { MANIFEST_FORMAT = 1, MOST_FILES_NAMED = 50, WIDEST_COLUMN = 48 };

static void put_expression_names(json_t *object, const struct expressions *expressions)
{
    if (!expressions)
        return;
    json_t *fields = expressions->fields.count ? put_array(object, "args") : NULL;
    each (field, expressions->fields)
        add_text(fields, (*field)->name);
    put_text(object, "begin", expressions->begin ? expressions->begin->name : NULL);
    json_t *ends = expressions->ends.count ? put_array(object, "end") : NULL;
    each (end, expressions->ends)
        add_text(ends, (*end)->name);
}

static void put_site(json_t *object, const struct site *site)
{
    const struct function *function = site->function;
    put_text(object, "name", function->qualified_name);
    json_t *symbols = put_array(object, "symbols");
    each (symbol, function->symbols)
        if (site->reason && !symbol->guessed)
            add_text(symbols, symbol->name);
    each (entry, site->entries)
        if (!site->reason && !entry->symbol.guessed &&
            (entry == site->entries.items || entry->symbol.name != entry[-1].symbol.name))
            add_text(symbols, entry->symbol.name);
    put_text(object, "parameters", function->parameter_list);
    put_text(object, "file", function->place.file);
    put_number(object, "line", function->place.line);
    if (!site->reason) {
        const struct settings *settings = &site->settings;
        put_text(object, "label", site->label);
        put_text(object, "domain", settings->domain);
        put_text(object, "kind", kind_names[settings->kind]);
        put_text(object, "level", level_names[settings->level]);
        put_text(object, "category", settings->category);
        put_text(object, "color",
                 settings->color ? format("#%06X", settings->color & 0xFFFFFF) : NULL);
        put_expression_names(object, site->expressions);
    }
    put_text(object, "status", site->reason ? "skipped" : "wrapped");
    put_text(object, "reason", site->reason);
}

buffer emit_manifest(const struct plan *plan)
{
    json_t *manifest = json_object();
    put_number(manifest, "format", MANIFEST_FORMAT);
    put_text(manifest, "name", plan->name);
    put_text(manifest, "mode", mode_names[plan->request->mode]);
    json_t *functions = put_array(manifest, "functions");
    each (site, plan->sites)
        put_site(add_object(functions), site);
    json_t *inactive = put_array(manifest, "inactive_annotations");
    each (annotation, plan->unit->annotations)
        if (is_inactive(*annotation)) {
            json_t *object = add_object(inactive);
            put_text(object, "file", (*annotation)->place.file);
            put_number(object, "line", (*annotation)->place.line);
        }
    return json_lines(manifest);
}

const char *plan_summary(const struct plan *plan)
{
    return format("%s: %zu of %s wrapped", printable(plan->name), plan->wrapped,
                  counted(plan->sites.count, "function"));
}

static const char *place_of(const struct site *site)
{
    return format("%s:%u", printable(site->function->place.file), site->function->place.line);
}

static const char *outcome_of(const struct plan *plan, const struct site *site)
{
    const struct settings *settings = &site->settings;
    if (site->reason)
        return format("skipped (%s)", printable(site->reason));
    buffer text = {0};
    appendf(&text, "%s  %s, %s", site->label, kind_names[settings->kind],
            level_names[settings->level]);
    if (!equal(settings->domain, plan->name))
        appendf(&text, ", domain %s", settings->domain);
    if (settings->category && *settings->category)
        appendf(&text, ", category %s", settings->category);
    return printable(text_of(text));
}

static void widen(int *width, const char *text)
{
    if ((int)strlen(text) > *width)
        *width = (int)strnlen(text, WIDEST_COLUMN);
}

static void find_unincluded(const char *directory, struct map *seen, strings *found)
{
    static const char *const extensions[] = {"h", "hh", "hpp", "hxx", "h++", "cuh", NULL};
    strings names = list_directory(directory);
    each (name, names) {
        const char *path = path_from(directory, *name), *real = real_path(path);
        if (real && is_directory(path) && equal(real, path) && **name != '.')
            find_unincluded(path, seen, found);
        else if (real && index_of(extensions, extension_of(path)) >= 0 && map_add(seen, real))
            push(found, path);
    }
}

static void list_unincluded(buffer *out, const struct unit *unit, strings roots)
{
    struct map seen = {0};
    strings found = {0};
    each (source, unit->sources)
        map_add(&seen, (*source)->real_path);
    each (root, roots)
        find_unincluded(*root, &seen, &found);
    for (size_t i = 0; i < found.count && i < MOST_FILES_NAMED; i++)
        appendf(out, "%s: under the root, but no FILE includes it\n", printable(found.items[i]));
    if (found.count > MOST_FILES_NAMED)
        appendf(out, "and %zu more such files\n", found.count - MOST_FILES_NAMED);
}

buffer emit_listing(const struct plan *plan, strings roots)
{
    buffer out = {0};
    int place_width = 0, name_width = 0;
    each (site, plan->sites) {
        widen(&place_width, place_of(site));
        widen(&name_width, full_name(site->function));
    }
    each (site, plan->sites)
        appendf(&out, "%-*s  %-*s  %s\n", place_width, place_of(site), name_width,
                full_name(site->function), outcome_of(plan, site));
    each (annotation, plan->unit->annotations)
        if (is_inactive(*annotation))
            appendf(&out, "%s:%u: annotation in an inactive #if branch\n",
                    printable((*annotation)->place.file), (*annotation)->place.line);
    list_unincluded(&out, plan->unit, roots);
    appendf(&out, "\n%s; %s.\n", plan_summary(plan), mode_misses(plan->request->mode));
    return out;
}
