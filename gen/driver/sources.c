#include "driver/sources.h"

#include "base/files.h"
#include "base/parallel.h"
#include "driver/complaints.h"
#include "driver/flags.h"
#include "driver/gaps.h"
#include "driver/imports.h"
#include "driver/language.h"
#include "driver/merge.h"
#include "host/conda.h"
#include "host/nvcc.h"
#include "plan/select.h"

static void check_source(const char *path)
{
    buffer contents;
    if (why_no_source(path))
        error("%s", why_no_source(path));
    else if (read_file(path, &contents) && is_utf16(contents))
        error_at((struct place){.file = path}, "this file is UTF-16; save it as UTF-8");
}

strings spell_includes(strings files)
{
    strings includes = {0};
    each (file, files) {
        bool is_path = path_exists(*file) || **file == '/' || **file == '.';
        const char *name = is_path ? absolute_path(*file) : *file;
        bool quoted = is_path && !strchr(name, '"');
        if (is_path)
            check_source(*file);
        if (!*name || strpbrk(name, quoted ? "\r\n" : "\r\n>"))
            error("no #include can name '%s'; rename it", printable(name));
        push(&includes, format(quoted ? "\"%s\"" : "<%s>", name));
    }
    return includes;
}

/* One parse to come, and then its result. */
struct part {
    struct parse_request request;
    const struct unit *basis; /* for probes: the parse that they repeat */
    struct unit *unit;
    bool is_configuration, is_stale;
};

typedef LIST(struct part) parts;

static void parse_part(void *data, size_t index)
{
    struct part *part = &((struct part *)data)[index];
    if (part->request.probes.count)
        part->unit = parse_like_compiler(part->request);
    else if (!part->unit || part->is_stale)
        part->unit = parse_in_its_language(part->request);
}

static void parse_parts(parts list)
{
    strings files = {0};
    struct map seen = {0};
    each (part, list)
        each (file, part->request.files)
            if (map_add(&seen, *file))
                push(&files, *file);
    load_parser()->set_parsing(files);
    in_parallel(list.count, parse_part, list.items);
    load_parser()->set_parsing((strings){0});
}

/* Once as it is, and once for each configuration. A source in C is never CUDA. */
static void add_parts(parts *list, const struct parse_request *request, configurations others)
{
    push(list, {.request = *request});
    each (other, others) {
        struct parse_request added = *request;
        added.flags = concatenated(request->flags, other->flags);
        added.language = other->language ? other->language : request->language;
        added.has_own_language &= !other->language;
        bool is_c_source =
            is_source_name(request->files.items[0]) && language_of(request) == LANGUAGE_C;
        bool is_same = !other->flags.count && language_of(&added) == language_of(request);
        if (!is_same && !(other->headers_only && is_source_name(request->files.items[0])) &&
            !(is_c_source && other->language == LANGUAGE_CUDA))
            push(list, {.request = added, .is_configuration = true});
    }
}

/* The headers together, and each source by itself: two may define the same static name. */
static parts separate_parts(const struct parse_request *request,
                            const struct variations *variations, const struct map *modules)
{
    parts list = {0};
    struct parse_request headers = *request, source = *request;
    headers.files = headers.includes = (strings){0};
    headers.flags = concatenated(variations->database.of_headers, request->flags);
    for (size_t i = 0; i < request->files.count; i++) {
        if (is_source_name(request->files.items[i]))
            continue;
        push(&headers.files, request->files.items[i]);
        push(&headers.includes, request->includes.items[i]);
        if (path_exists(request->files.items[i]))
            push(&source.other_inputs, real_path(request->files.items[i]));
    }
    if (headers.files.count)
        add_parts(&list, &headers, variations->configurations);
    /* Only its parse tells where a header that is looked up lies. */
    if (source.other_inputs.count < headers.files.count) {
        parse_parts(list);
        each (input, list.items[0].unit->inputs)
            push(&source.other_inputs, (*input)->real_path);
    }
    for (size_t i = 0; i < request->files.count; i++) {
        if (!is_source_name(request->files.items[i]))
            continue;
        const strings *own = variations->database.of_sources.items;
        source.files = source.includes = (strings){0};
        source.flags = concatenated(own ? own[i] : (strings){0}, request->flags);
        enum language its =
            own ? language_named(variations->database.languages.items[i]) : LANGUAGE_UNKNOWN;
        source.language = its ? its : request->language;
        source.has_own_language = its;
        add_with_imports(&source, request, i, modules, NEW(struct map));
        add_parts(&list, &source, variations->configurations);
    }
    return list;
}

/* What a resolver or a device calls may have its body in another source. */
static void parse_with_barred_calls(parts list)
{
    struct map *calls = NEW(struct map);
    for (bool again = true; again;) {
        struct map fresh = {0};
        parse_parts(list);
        each (part, list)
            each (call, part->unit->barred_calls)
                if (!map_get(calls, call->identity) && map_add(&fresh, call->identity))
                    *map_slot(calls, call->identity) = (void *)call->reason;
        again = false;
        each (part, list) {
            part->is_stale = false;
            each (function, part->unit->functions)
                part->is_stale |= (*function)->body && map_get(&fresh, (*function)->identity);
            part->request.barred_calls = calls;
            again |= part->is_stale;
        }
    }
}

static bool reads_from(const struct unit *unit, const char *directory)
{
    each (source, unit->sources)
        if (is_under((*source)->path, directory))
            return true;
    return false;
}

/* Only once one is missed, so that an environment changes no parse that works without it. */
static bool takes_conda_headers(struct parse_request *request, parts list)
{
    each (part, list)
        each (header, part->unit->missing_headers) {
            strings own = conda_flags_for(*header);
            if (!own.count || contains(request->flags, own.items[1]))
                continue;
            request->flags = concatenated(request->flags, own);
            return true;
        }
    return false;
}

const struct unit *read_sources(struct parse_request *request, const struct variations *variations,
                                bool reports_errors)
{
    unsigned earlier_errors = error_count();
    struct map modules = find_modules(request);
    if (error_count() > earlier_errors)
        return NULL;
    struct part alone = {.request = *request};
    alone.request.flags = concatenated(variations->database.of_headers, request->flags);
    request->is_split = request->bodies || variations->database.of_sources.count;
    parts list =
        request->is_split ? separate_parts(request, variations, &modules) : (parts){&alone, 1, 1};
    parse_with_barred_calls(list);
    if (takes_conda_headers(request, list))
        return read_sources(request, variations, reports_errors);
    units parsed = {0};
    each (part, list) {
        push(&parsed, part->unit)->is_configuration = part->is_configuration;
        part->unit->lacks_input |= part->unit->inputs.count < part->request.files.count;
        if (part->unit->lacks_input && !part->unit->errors) {
            error("clang did not read '%s'; check the flags", part->request.files.items[0]);
            return NULL;
        }
    }
    struct unit *unit = request->is_split ? merge_units(parsed) : alone.unit;
    if (request->is_split && !request->bodies) { /* expressions are checked in one parse */
        unit->files = request->files;
        unit->includes = request->includes;
        unit->flags = concatenated(variations->database.shared, request->flags);
    }

    bool goes_on = can_go_on(unit, request->bodies);
    report_complaints(unit, reports_errors || !goes_on);
    if (!goes_on) {
        check_annotation_words(unit);
        if (request->bodies && !unit->lacks_input)
            advise_roots(unit);
        return NULL;
    }
    if (!request->labels && !request->drafts.count)
        find_gaps(unit, request);
    if (unit->errors && !reports_errors)
        summarize_errors(unit);

    const char *cuda = cuda_directory("include");
    request->flags = flags_for(unit->language, request->flags);
    if (cuda && reads_from(unit, path_from(cuda, "cccl")))
        push_all(&request->flags, STRINGS("-isystem", path_from(cuda, "cccl")));
    if (cuda && reads_from(unit, cuda))
        push_all(&request->flags, STRINGS("-isystem", cuda));
    return unit;
}

static void add_probe(parts *groups, const struct parse_request *request, const struct unit *parsed,
                      struct probe *probe)
{
    struct part *group = NULL;
    each (earlier, *groups)
        group = earlier->basis == parsed ? earlier : group;
    if (!group) {
        push(groups, {.request = *request, .basis = parsed});
        group = &groups->items[groups->count - 1];
        group->request.language = parsed->language;
        group->request.flags = parsed->flags;
        group->request.files = parsed->files;
        bool needs_no_header =
            parsed->language == LANGUAGE_C && !parsed->wrappers_include_inputs && !request->bodies;
        group->request.includes = needs_no_header ? (strings){0} : parsed->includes;
    }
    push(&group->request.probes, probe);
}

/* Where its type differs between configurations, each compile must find that for itself. */
static void reconcile(struct probe *probe, const struct probe *other)
{
    probe->failed |= other->failed;
    if (probe->failed || probe->sort == other->sort)
        return;
    if (probe->function->body->unit->language == LANGUAGE_C) {
        probe->failed = true;
        error_at(probe->place,
                 "this is %s in one configuration and %s in another; cast it to one type",
                 probe->type, other->type);
    }
    probe->sort = VALUE_DEPENDENT;
    probe->enumerators.count = 0;
}

void probe_sources(const struct unit *unit, struct parse_request request, probes list)
{
    parts groups = {0};
    probes firsts = {0}, seconds = {0};
    each (at, list) {
        const struct body *body = request.bodies ? (*at)->function->body : NULL;
        add_probe(&groups, &request, body ? body->unit : unit, *at);
        for (size_t i = 0; body && i < body->configurations.count; i++) {
            push(&firsts, *at);
            *push(&seconds, NEW(struct probe)) = **at;
            add_probe(&groups, &request, body->configurations.items[i],
                      seconds.items[seconds.count - 1]);
        }
    }
    if (groups.count)
        parse_parts(groups);
    struct map told = {0};
    each (group, groups)
        each (complaint, group->unit->complaints)
            if (map_add(&told, error_text(complaint)))
                error_at(complaint->place, "%s", complaint->text);
    for (size_t i = 0; i < firsts.count; i++)
        reconcile(firsts.items[i], seconds.items[i]);
}
