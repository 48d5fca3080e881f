#include "plan/select.h"

#include "base/files.h"
#include "plan/continuation.h"

static bool is_read(const struct annotation *annotation)
{
    return !annotation->inactive && !annotation->is_buried && annotation->source->counts;
}

void check_annotation_words(const struct unit *unit)
{
    each (annotation, unit->annotations)
        if (is_read(*annotation))
            read_annotation(*annotation);
}

/* FILEs have the say, then the files that they bring in. */
static void choose_name(struct selection *selection, bool from_inputs)
{
    const struct annotation *first = NULL;
    each (at, selection->unit->annotations) {
        const char *name = selection->words[(*at)->index].name;
        if (!name || (*at)->source->is_input != from_inputs)
            continue;
        if (!first) {
            first = *at;
            selection->name = name;
        } else if (!equal(name, selection->name)) {
            error_at(
                (*at)->place,
                "the library is named '%s' here and '%s' before; keep one, or choose with --name",
                name, selection->name);
            note_at(first->place, "the first name");
        }
    }
}

bool is_in_other_part(const struct plan_request *request, const char *file)
{
    each (directory, request->other_parts)
        if (real_path(file) && is_under(real_path(file), *directory))
            return true;
    return false;
}

/* A header that names another library is that library's business. */
static void warn_of_unread_files(const struct selection *selection)
{
    struct map done = {0};
    each (at, selection->unit->annotations) {
        const char *text = (*at)->source->counts ? "" : whole_text(*at);
        const char *name = strcasestr(text, "name");
        if (name && strcasestr(text, "file") && !(selection->name && strstr(name, selection->name)))
            map_add(&done, (*at)->source->real_path);
    }
    each (at, selection->unit->annotations)
        if (!(*at)->source->counts && !(*at)->inactive && !(*at)->is_buried &&
            map_add(&done, (*at)->source->real_path) &&
            !is_in_other_part(selection->request, (*at)->source->real_path))
            warning_at((*at)->place, "this file's annotations have no effect, since it is only "
                                     "included; name it as a FILE, or its directory with --root");
}

static void fit_overloads(const struct unit *unit, const struct plan_request *request)
{
    each (rules, request->rules)
        each (function, unit->functions) {
            if (!(*rules)->has_overloads)
                break;
            rule_list found = rules_matching(*rules, STRINGS((*function)->qualified_name));
            each (rule, found)
                if ((*rule)->parameters &&
                    fit_of(*rule, (*function)->parameter_list) > (*rule)->best_fit)
                    (*rule)->best_fit = fit_of(*rule, (*function)->parameter_list);
        }
}

struct selection read_selection(const struct unit *unit, const struct plan_request *request)
{
    struct selection selection = {.unit = unit, .request = request, .name = request->name};
    if (!selection.name)
        selection.name = request->file_settings.name;
    selection.words = allocate(unit->annotations.count * sizeof *selection.words);
    each (at, unit->annotations) {
        const struct annotation *annotation = *at;
        if (annotation->is_buried && annotation->source->counts)
            warn_if_buried(annotation);
        if (!is_read(annotation))
            continue;
        unsigned earlier_errors = error_count();
        struct settings *words = &selection.words[annotation->index];
        *words = read_annotation(annotation);
        if (words->is_file) {
            override_settings(
                map_value(&selection.files, annotation->source->real_path, struct settings), words);
        } else if (!annotation->bound && !words->phase && unit->errors) {
            warning_at(annotation->place,
                       "this annotation binds to nothing that clang could read, and has no effect");
        } else if (!annotation->bound && !words->phase && error_count() == earlier_errors) {
            error_at(
                annotation->place,
                "this annotation binds to nothing; put it directly above a function%s, with no "
                "blank line between, or after it on the same line",
                unit->language == LANGUAGE_C ? "" : ", class or namespace");
        }
    }
    if (!selection.name)
        choose_name(&selection, true);
    if (!selection.name)
        choose_name(&selection, false);
    warn_of_unread_files(&selection);
    fit_overloads(unit, request);
    return selection;
}

/* The last annotation that applied, or null. A `file` line may happen to stand above a function. */
static const struct annotation *apply_all(const struct selection *selection, annotations list,
                                          struct settings *settings)
{
    const struct annotation *last = NULL;
    each (annotation, list) {
        const struct settings *words = &selection->words[(*annotation)->index];
        if (is_read(*annotation) && !words->is_file) {
            override_settings(settings, words);
            last = *annotation;
        }
    }
    return last;
}

static void apply_scope(const struct selection *selection, const struct scope *scope,
                        struct settings *settings)
{
    if (scope->template)
        apply_scope(selection, scope->template, settings);
    apply_all(selection, scope->annotations, settings);
}

static void apply_scopes(const struct selection *selection, const struct scope *scope,
                         struct settings *settings)
{
    if (scope) {
        apply_scopes(selection, scope->parent, settings);
        apply_scope(selection, scope, settings);
    }
}

/* Like the name, a FILE's prefix holds for the whole library, unless a header has its own. */
static struct settings file_settings(const struct selection *selection, const struct source *source)
{
    struct settings settings = {0};
    const struct settings *own = map_get(&selection->files, source->real_path);
    each (input, selection->unit->inputs) {
        const struct settings *other = map_get(&selection->files, (*input)->real_path);
        if (other && other->prefix)
            settings.prefix = other->prefix;
    }
    if (own)
        override_settings(&settings, own);
    override_settings(&settings, &(struct settings){.domain = selection->request->domain});
    return settings;
}

/* Those of all the files that match any of the names, in their order. */
static rule_list rules_for(const struct plan_request *request, strings names)
{
    rule_list all = {0};
    each (rules, request->rules) {
        rule_list found = rules_matching(*rules, names);
        each (rule, found)
            push(&all, *rule);
    }
    return all;
}

static strings names_around(const struct function *function)
{
    strings names = STRINGS(function->qualified_name, function->other_name);
    for (const struct scope *scope = function->friend_of ? function->friend_of : function->scope;
         scope; scope = scope->parent)
        if (*scope->name)
            push(&names, scope->qualified_name);
    return names;
}

/* True if a rule selects the function by its own name. Only its exact name selects a private one.
 */
static bool apply_rules(const struct plan_request *request, struct site *site, const char *label)
{
    const struct function *function = site->function;
    struct settings file = request->file_settings;
    file.domain = request->domain ? NULL : file.domain;
    if (site->named && file.kind == KIND_SKIP)
        file.kind = KIND_UNSET;
    override_settings(&site->settings, &file);
    bool skipped_by_rule = false; /* else a rule that selects the function outweighs a `skip` */
    strings names = names_around(function);
    if (label)
        push(&names, format(LABEL_MARK "%s", label));
    rule_list matching = rules_for(request, names);
    each (at, matching) {
        struct rule *rule = *at;
        struct settings settings = rule->settings;
        bool own = is_of_label(rule->pattern) || rule_matches(rule, function->qualified_name) ||
                   (function->other_name && rule_matches(rule, function->other_name));
        if (rule->parameters &&
            !(own && rule->best_fit && fit_of(rule, function->parameter_list) == rule->best_fit))
            continue;
        rule->matched = true;
        /* So the rules from `nvgen tune` hold wherever they stand. */
        if (site->label_skip && rule_is_literal(site->label_skip) &&
            !(own && rule_is_literal(rule)))
            settings.kind = KIND_UNSET;
        if (own && site->settings.kind == KIND_SKIP && !skipped_by_rule)
            site->settings.kind = KIND_UNSET;
        skipped_by_rule |= settings.kind == KIND_SKIP;
        if (settings.kind)
            site->label_skip =
                settings.kind == KIND_SKIP && is_of_label(rule->pattern) ? rule : NULL;
        site->by_rule |= own && (function->is_public || rule_is_literal(rule));
        site->literal_rule = own && rule_is_literal(rule) ? rule : site->literal_rule;
        settings.label = own && settings.label && *settings.label ? settings.label : NULL;
        override_settings(&site->settings, &settings);
    }
    site->skipped_by_rule = skipped_by_rule && site->settings.kind == KIND_SKIP;
    return site->by_rule;
}

struct settings settings_by_label(const struct plan_request *request, const char *label,
                                  bool only_exact)
{
    struct settings settings = {0};
    rule_list matching = rules_for(request, STRINGS(format(LABEL_MARK "%s", label)));
    each (rule, matching)
        if (!only_exact || rule_is_literal(*rule)) {
            (*rule)->matched = true;
            override_settings(&settings, &(*rule)->settings);
        }
    return settings;
}

struct site select_site(const struct selection *selection, const struct function *function,
                        const char *label)
{
    struct site *site = &(struct site){.function = function};
    struct settings own = {0};
    site->settings = file_settings(selection, function->source);
    apply_scopes(selection, function->friend_of ? function->friend_of : function->scope,
                 &site->settings);
    site->settings.label = NULL; /* a scope's renames the scope */

    const struct annotation *inherited =
        function->template ? apply_all(selection, function->template->annotations, &own) : NULL;
    const struct annotation *annotation = apply_all(selection, function->annotations, &own);
    annotation = annotation ? annotation : inherited;
    if (annotation && own.label && !*own.label && !label)
        error_at(annotation->place, "a function's label cannot be empty; 'skip' leaves it out");
    if (annotation && own.structors && !label)
        error_at(annotation->place, "'structors=' belongs on a class, beside its 'label='");
    site->named = annotation;
    if (site->named && site->settings.kind == KIND_SKIP)
        site->settings.kind = KIND_UNSET;
    override_settings(&site->settings, &own);
    bool chosen_itself = apply_rules(selection->request, site, label);
    if (selection->request->prefix)
        site->settings.prefix = selection->request->prefix;
    site->selected = site->named || chosen_itself ||
                     (function->is_public && (site->settings.kind || selection->request->all));
    return *site;
}

static struct settings naming_of(const struct selection *selection, const struct scope *scope)
{
    struct settings settings = {.label = scope->name};
    apply_scope(selection, scope, &settings);
    rule_list matching = rules_for(selection->request, STRINGS(scope->qualified_name));
    each (rule, matching)
        if (!(*rule)->parameters)
            override_settings(&settings, &(*rule)->settings);
    return settings;
}

const char *scope_label(const struct selection *selection, const struct scope *scope)
{
    return *scope->name ? naming_of(selection, scope).label : "";
}

const char *structor_label(const struct selection *selection, const struct function *function,
                           const char *name)
{
    const struct scope *class = function->scope;
    bool destroys = *name == '~';
    if (!class || class->is_namespace || !equal(name + destroys, class->name))
        return name;
    struct settings naming = naming_of(selection, class);
    if (naming.structors != ANSWER_YES || !*naming.label)
        return name;
    const char *colon = strrchr(naming.label, ':');
    return format("%s%s", destroys ? "~" : "", colon ? colon + 1 : naming.label);
}
