#include "emit/manifest.h"

#include "base/files.h"
#include "base/json.h"
#include "emit/layout.h"
#include "emit/mirror.h"
#include "plan/expressions.h"

#include <ctype.h>

enum { MOST_FILES_NAMED = 50, WIDEST_COLUMN = 48 };

static void put_expression_names(json_t *object, const struct expressions *expressions)
{
    if (!expressions)
        return;
    each (field, expressions->fields) {
        const char *key = (*field)->shown ? "show" : "args";
        json_t *names = json_object_get(object, key);
        add_text(names ? names : put_array(object, key), (*field)->name);
    }
    put_text(object, "begin", expressions->begin ? expressions->begin->name : NULL);
    json_t *ends = expressions->ends.count ? put_array(object, "end") : NULL;
    each (end, expressions->ends)
        add_text(ends, (*end)->name);
}

static const char *copy_of(const struct plan *plan, const struct source *source)
{
    const char *directory = plan->request->directory;
    const char *name = plan->request->standalone ? standalone_name(plan, source->real_path) : NULL;
    if (name)
        return path_from(path_from(directory, "include"), name);
    return !plan->request->standalone || has_sources(plan) ? copy_path(directory, source->real_path)
                                                           : NULL;
}

static void put_body(json_t *object, const struct plan *plan, const struct site *site)
{
    const struct body *body = site->function->body;
    if (!body || (site->reason && !site->phases.count))
        return;
    put_text(object, "body_file", body->place.file);
    put_number(object, "body_line", body->place.line);
    put_text(object, "copy", copy_of(plan, body->source));
    json_t *phases = site->phases.count ? put_array(object, "phases") : NULL;
    each (phase, site->phases)
        if (phase->label)
            add_text(phases, phase->label);
}

static void put_site(json_t *object, const struct plan *plan, const struct site *site)
{
    const struct function *function = site->function;
    put_text(object, "name", function->qualified_name);
    json_t *symbols = put_array(object, "symbols");
    each (symbol, function->symbols)
        if ((site->reason || !site->entries.count) && !symbol->guessed)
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
    put_body(object, plan, site);
    put_text(object, "status", site->reason ? "skipped" : "wrapped");
    put_text(object, "reason", explain(site->reason));
}

static json_t *add_place(json_t *list, struct place place)
{
    json_t *object = add_object(list);
    put_text(object, "file", place.file);
    put_number(object, "line", place.line);
    return object;
}

json_t *make_manifest(const struct plan *plan)
{
    json_t *manifest = json_object();
    put_number(manifest, "format", MANIFEST_FORMAT);
    put_text(manifest, "name", plan->name);
    put_text(manifest, "mode", mode_names[plan->request->mode]);
    if (plan->request->standalone)
        put_text(manifest, "macro", format("%s_NVTX", standalone_prefix(plan)));
    json_t *functions = put_array(manifest, "functions");
    each (site, plan->sites)
        put_site(add_object(functions), plan, site);
    json_t *copies = plan->request->mode == MODE_OVERLAY ? put_array(manifest, "copies") : NULL;
    each (source, plan->unit->sources)
        if (copies && (*source)->in_scope && copy_of(plan, *source)) {
            json_t *object = add_object(copies);
            put_text(object, "file", (*source)->path);
            put_text(object, "copy", copy_of(plan, *source));
        }
    json_t *inactive = put_array(manifest, "inactive_annotations");
    each (annotation, plan->unit->annotations)
        if (is_inactive(*annotation))
            add_place(inactive, (*annotation)->place);
    json_t *unseen = put_array(manifest, "unseen");
    each (branch, plan->unit->unseen)
        put_text(add_place(unseen, branch->place), "condition", branch->condition);
    json_t *errors = plan->unit->errors ? put_array(manifest, "errors") : NULL;
    each (complaint, plan->unit->complaints)
        if (complaint->severity == ERROR)
            put_text(add_place(errors, complaint->place), "message", complaint->text);
    return manifest;
}

buffer emit_manifest(const struct plan *plan)
{
    return json_lines(make_manifest(plan));
}

static const char *plan_summary(const struct plan *plan)
{
    size_t functions = 0;
    each (site, plan->sites)
        functions += !site->function->is_variable;
    return format("%s: %zu of %s wrapped%s", printable(plan->name), plan->wrapped,
                  counted(functions, "function"),
                  plan->phases ? format(" and %s", counted(plan->phases, "phase")) : "");
}

static const char *unseen_summary(const struct plan *plan)
{
    strings macros = {0};
    struct map named = {0};
    map_add(&named, "defined");
    each (branch, plan->unit->unseen) {
        for (const char *at = branch->condition, *end; *at; at = end > at ? end : at + 1) {
            end = at + name_length(at);
            if (starts_with(at, "__has_") && *end == '(' && strchr(end, ')'))
                end = strchr(end, ')') + 1;
            const char *word = copy_bytes(at, (size_t)(end - at));
            if (*word && !isdigit((unsigned char)*word) && map_add(&named, word))
                push(&macros, word);
        }
    }
    size_t count = plan->unit->unseen.count;
    if (!count)
        return "";
    return format("; %zu unseen #if %s functions (%s): give %s the flags of those that you compile",
                  count, count == 1 ? "branch holds" : "branches hold",
                  printable(join(macros, ", ")),
                  plan->request->mode == MODE_OVERLAY ? "--config" : "nvgen");
}

const char *output_summary(const struct plan *plan)
{
    buffer line = {0};
    appendf(&line, "%s in %s", plan_summary(plan), printable(plan->request->directory));
    if (plan->request->standalone)
        appendf(&line, "%s, for -D%s_NVTX", has_sources(plan) ? "" : "/include",
                standalone_prefix(plan));
    if (plan->missed)
        appendf(&line, "; %zu selected but skipped, and 'nvgen list' says why", plan->missed);
    size_t inactive = 0;
    each (annotation, plan->unit->annotations)
        inactive += is_inactive(*annotation);
    if (inactive)
        appendf(&line, "; %s in inactive #if branches", counted(inactive, "annotation"));
    append(&line, unseen_summary(plan));
    return text_of(line);
}

static const char *place_of(struct place place)
{
    return place.line ? format("%s:%u", printable(place.file), place.line) : printable(place.file);
}

static const char *outcome_of(const struct plan *plan, const struct site *site)
{
    const struct settings *settings = &site->settings;
    if (site->reason)
        return format("skipped (%s)", printable(explain(site->reason)));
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

struct unincluded {
    struct map seen;
    strings found;
    bool with_sources;
};

static void note_unincluded(void *data, const char *path)
{
    struct unincluded *files = data;
    if ((files->with_sources || !is_source_name(path)) && map_add(&files->seen, real_path(path)))
        push(&files->found, path);
}

static void list_unincluded(buffer *out, const struct plan *plan)
{
    struct unincluded files = {.with_sources = plan->request->mode == MODE_OVERLAY};
    each (source, plan->unit->sources)
        map_add(&files.seen, (*source)->real_path);
    each (root, plan->request->roots)
        walk_root(*root, note_unincluded, &files);
    strings found = files.found;
    for (size_t i = 0; i < found.count && i < MOST_FILES_NAMED; i++)
        appendf(out, "%s: under the root, but no FILE includes it\n", printable(found.items[i]));
    if (found.count > MOST_FILES_NAMED)
        appendf(out, "and %zu more such files\n", found.count - MOST_FILES_NAMED);
}

buffer emit_listing(const struct plan *plan)
{
    buffer out = {0};
    int place_width = 0, name_width = 0;
    each (site, plan->sites) {
        widen(&place_width, place_of(site->function->place));
        widen(&name_width, full_name(site->function));
    }
    each (site, plan->sites) {
        appendf(&out, "%-*s  %-*s  %s\n", place_width, place_of(site->function->place), name_width,
                full_name(site->function), outcome_of(plan, site));
        each (phase, site->phases)
            if (phase->label)
                appendf(&out, "%-*s  %-*s  %s  phase, %s\n", place_width,
                        place_of(phase->step->annotation->place), name_width, "",
                        printable(phase->label), level_names[phase->settings.level]);
    }
    each (annotation, plan->unit->annotations)
        if (is_inactive(*annotation))
            appendf(&out, "%s: annotation in an inactive #if branch\n",
                    place_of((*annotation)->place));
    each (branch, plan->unit->unseen)
        appendf(&out, "%s: unseen branch: #if %s\n", place_of(branch->place),
                printable(branch->condition));
    each (complaint, plan->unit->complaints)
        if (complaint->severity == ERROR)
            appendf(&out, "clang: %s\n", printable(error_text(complaint)));
    each (source, plan->unit->sources)
        if (plan->request->mode == MODE_OVERLAY && (*source)->in_scope && copy_of(plan, *source))
            appendf(&out, "%s: its copy is %s\n", printable((*source)->path),
                    printable(copy_of(plan, *source)));
    list_unincluded(&out, plan);
    appendf(&out, "\n%s%s; %s.\n", plan_summary(plan), unseen_summary(plan),
            mode_misses(plan->request->mode, plan->request->standalone));
    return out;
}
