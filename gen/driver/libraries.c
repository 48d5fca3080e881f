#include "driver/libraries.h"

#include "base/files.h"
#include "host/home.h"

static const char shipped_directory[] = "share/nvgen/rules", suffix[] = ".rules";

strings shipped_rules(void)
{
    strings files = list_directory(home_path(shipped_directory)), names = {0};
    each (file, files)
        if (ends_with(*file, suffix))
            push(&names, copy_bytes(*file, strlen(*file) - strlen(suffix)));
    return names;
}

/* A shipped name wins over a file here, which may well be the program that is to be run. */
static const char *find_rules(const char *name)
{
    strings shipped = shipped_rules();
    int index = shipped.count ? index_of(shipped.items, name) : -1;
    if (index >= 0)
        return home_path(format("%s/%s%s", shipped_directory, shipped.items[index], suffix));
    if (!strpbrk(name, "./") && !is_file(name)) {
        error("there are no rules called '%s'; name a file, or one of: %s", name,
              join(shipped, ", "));
        return NULL;
    }
    return name;
}

struct rules *read_named_rules(const char *name)
{
    unsigned earlier_errors = error_count();
    const char *path = find_rules(name);
    if (!path)
        return NULL;
    struct rules *rules = read_rules(path);
    rules->is_shipped = !equal(path, name);
    return error_count() > earlier_errors ? NULL : rules;
}

static const char *beside(const struct rules *rules, const char *name)
{
    const char *path = path_from(directory_of(rules->path), name);
    return is_file(path) ? path : name;
}

static void take_library(struct unresolved *set, const struct rules *rules)
{
    const char *library = rules->file.library;
    if (rules->file.package && !set->package_choices.count) {
        set->package_choices = split(rules->file.package, ",");
        set->needs_package = !library;
    }
    if (!library || set->options.library_names.count || set->options.library_files.count)
        return;
    if (strchr(library, '/') || strstr(library, ".so") || ends_with(library, ".a"))
        set->options.library_files = STRINGS(beside(rules, library));
    else if (!strchr(library, ','))
        set->options.library_names = STRINGS(library);
    /* Which of several a program loads, and when, no file here tells: all symbols get wrappers. */
    else if (set->options.mode != MODE_PRELOAD)
        set->options.library_names = STRINGS(copy_bytes(library, strcspn(library, ",")));
}

static bool names_header(const struct unresolved *set, const char *headers)
{
    each (file, set->options.files)
        if (equal(base_name(*file), base_name(copy_bytes(headers, strcspn(headers, ",")))))
            return true;
    return false;
}

/* The first of a rules file's headers may be among the FILEs. */
static void add_headers(struct unresolved *set, const struct rules *rules)
{
    strings headers = split(rules->file.header, ","), files = {0};
    push_all(&files, set->options.files);
    each (header, headers)
        if (!names_header(set, *header))
            push(&files, beside(rules, *header));
    set->options.files = files;
}

static const char *first_header(const struct rules *rules)
{
    return beside(rules, copy_bytes(rules->file.header, strcspn(rules->file.header, ",")));
}

/* Beside other libraries, what is about one library alone is about the FILEs. */
static struct unresolved library_of(const struct unresolved *given, const struct rules *rules,
                                    bool alone)
{
    struct unresolved set = *given;
    set.options.files = STRINGS(first_header(rules));
    if (!alone) {
        set.options.name = set.options.domain = set.options.prefix = NULL;
        set.options.library_names = set.options.library_files = set.options.packages =
            set.options.roots = (strings){0};
        set.options.all &= !given->options.files.count;
    }
    set.takes_file_lines = alone;
    return set;
}

static void warn_of_unclaimed(const struct unresolved *given)
{
    strings words = {0};
    each (name, given->options.library_names)
        push(&words, format("-l%s", *name));
    each (file, given->options.library_files)
        push(&words, format("--library %s", *file));
    each (package, given->options.packages)
        push(&words, format("--pkg %s", *package));
    if (words.count)
        warning("'%s' has no effect beside several rules files that name their own libraries; "
                "part the libraries with --and",
                printable(join(words, " ")));
}

/* With no header each is a library of its own, unless --name joins them. */
static unresolved_list headerless_libraries(struct unresolved given, rules_files all)
{
    each (rules, all)
        take_library(&given, *rules);
    if (given.options.name &&
        (given.options.library_names.count || given.options.library_files.count)) {
        unresolved_list joined = {0};
        push(&joined, given);
        return joined;
    }
    unresolved_list sets = {0};
    struct unresolved one = given;
    struct map seen = {0};
    one.options.library_names = one.options.library_files = (strings){0};
    each (name, given.options.library_names)
        if (map_add(&seen, *name)) {
            push(&sets, one);
            sets.items[sets.count - 1].options.library_names = STRINGS(*name);
        }
    each (file, given.options.library_files)
        if (map_add(&seen, *file)) {
            push(&sets, one);
            sets.items[sets.count - 1].options.library_files = STRINGS(*file);
        }
    return sets;
}

bool split_libraries(const struct unresolved *given, unresolved_list *list)
{
    rules_files all = {0}, own = {0};
    struct map seen = {0};
    unsigned earlier_errors = error_count();
    each (name, given->options.rules_names) {
        const char *path = find_rules(*name);
        if (path && map_add(&seen, path))
            push(&all, read_named_rules(*name));
    }
    if (error_count() > earlier_errors)
        return false;

    struct unresolved files = *given;
    files.takes_file_lines = true;
    struct map headers = {0};
    each (rules, all)
        if ((*rules)->file.header && !names_header(given, (*rules)->file.header) &&
            map_add(&headers, first_header(*rules)))
            push(&own, *rules);
    unresolved_list sets = {0};
    if (given->options.files.count)
        push(&sets, files);
    else if (own.count > 1)
        warn_of_unclaimed(given);
    each (rules, own)
        push(&sets, library_of(given, *rules, own.count == 1 && !given->options.files.count));
    if (!sets.count)
        sets = headerless_libraries(files, all);
    if (!sets.count && all.count) {
        error("'%s' has no 'file header=' line, so name the header too, or a library with -l",
              all.items[0]->path);
        return false;
    }

    each (set, sets)
        each (at, all) {
            struct rules *rules = *at;
            if (rules->file.header && !names_header(set, rules->file.header))
                continue;
            push(&set->rules, rules);
            if (rules->file.header)
                add_headers(set, rules);
            if (rules->file.header || set->takes_file_lines) {
                override_settings(&set->file_settings, &rules->file);
                take_library(set, rules);
            }
        }
    each (set, sets)
        push(list, *set);
    return true;
}

static bool is_by_label_alone(const struct rules *rules)
{
    each (rule, rules->list)
        if (!is_of_label(rule->pattern))
            return false;
    return !rules->file.header;
}

void share_rules(unresolved_list sets)
{
    rules_files all = {0};
    struct map firsts = {0};
    each (set, sets)
        each (rules, set->rules) {
            void **first = map_slot(&firsts, (*rules)->path);
            *first = *first ? *first : push(&all, *rules);
            *rules = *first;
        }
    each (set, sets) {
        rules_files own = {0};
        struct map paths = {0};
        each (rules, set->rules)
            map_add(&paths, push(&own, *rules)->path);
        each (rules, all)
            if (is_by_label_alone(*rules) && map_add(&paths, (*rules)->path))
                push(&own, *rules);
        set->rules = own;
    }
}
