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
    if (!strpbrk(name, "./") && !is_file(name))
        fatal("there are no rules called '%s'; name a file, or one of: %s", name,
              join(shipped, ", "));
    return name;
}

struct rules *read_named_rules(const char *name)
{
    struct rules *rules = read_rules(find_rules(name));
    rules->is_shipped = !equal(rules->path, name);
    return rules;
}

static const char *beside(const struct rules *rules, const char *name)
{
    const char *path = path_from(directory_of(rules->path), name);
    return is_file(path) ? path : name;
}

static void take_library(struct job_options *options, const struct rules *rules)
{
    const char *library = rules->file.library;
    if (rules->file.package && !options->package_choices.count) {
        options->package_choices = split(rules->file.package, ",");
        options->needs_package = !library;
    }
    if (!library || options->library_names.count || options->library_files.count)
        return;
    if (strchr(library, '/') || strstr(library, ".so") || ends_with(library, ".a"))
        options->library_files = STRINGS(beside(rules, library));
    else if (!strchr(library, ','))
        options->library_names = STRINGS(library);
    /* Which of several a program loads, and when, no file here tells: all symbols get wrappers. */
    else if (options->mode != MODE_PRELOAD)
        options->library_names = STRINGS(copy_bytes(library, strcspn(library, ",")));
}

static bool names_header(const struct job_options *options, const char *headers)
{
    each (file, options->files)
        if (equal(base_name(*file), base_name(copy_bytes(headers, strcspn(headers, ",")))))
            return true;
    return false;
}

/* The first of a rules file's headers may be among the FILEs. */
static void add_headers(struct job_options *options, const struct rules *rules)
{
    strings headers = split(rules->file.header, ","), files = {0};
    push_all(&files, options->files);
    each (header, headers)
        if (!names_header(options, *header))
            push(&files, beside(rules, *header));
    options->files = files;
}

static const char *first_header(const struct rules *rules)
{
    return beside(rules, copy_bytes(rules->file.header, strcspn(rules->file.header, ",")));
}

/* Beside other libraries, what is about one library alone is about the FILEs. */
static struct job_options library_of(const struct job_options *given, const struct rules *rules,
                                     bool alone)
{
    struct job_options options = *given;
    options.files = STRINGS(first_header(rules));
    if (!alone) {
        options.name = options.domain = options.prefix = NULL;
        options.library_names = options.library_files = options.packages = options.roots =
            (strings){0};
        options.all &= !given->files.count;
    }
    options.takes_file_lines = alone;
    return options;
}

/* Each is said once, though one command splits its libraries several times. */
static void warn_of_unclaimed(const struct job_options *given)
{
    static struct map told;
    strings words = {0};
    each (name, given->library_names)
        push(&words, format("-l%s", *name));
    each (file, given->library_files)
        push(&words, format("--library %s", *file));
    each (package, given->packages)
        push(&words, format("--pkg %s", *package));
    if (words.count && map_add(&told, join(words, " ")))
        warning("'%s' has no effect beside several rules files that name their own libraries; "
                "part the libraries with --and",
                printable(join(words, " ")));
}

/* With no header each is a library of its own, unless --name joins them. */
static option_sets headerless_libraries(struct job_options given, rules_files all)
{
    each (rules, all)
        take_library(&given, *rules);
    if (given.name && (given.library_names.count || given.library_files.count)) {
        option_sets joined = {0};
        push(&joined, given);
        return joined;
    }
    option_sets sets = {0};
    struct job_options one = given;
    struct map seen = {0};
    one.library_names = one.library_files = (strings){0};
    each (name, given.library_names)
        if (map_add(&seen, *name)) {
            push(&sets, one);
            sets.items[sets.count - 1].library_names = STRINGS(*name);
        }
    each (file, given.library_files)
        if (map_add(&seen, *file)) {
            push(&sets, one);
            sets.items[sets.count - 1].library_files = STRINGS(*file);
        }
    return sets;
}

option_sets split_libraries(const struct job_options *given)
{
    rules_files all = {0}, own = {0};
    struct map seen = {0};
    unsigned earlier_errors = error_count();
    each (name, given->rules_names)
        if (map_add(&seen, find_rules(*name)))
            push(&all, read_named_rules(*name));
    if (error_count() > earlier_errors)
        exit_failed();

    struct job_options files = *given;
    files.takes_file_lines = true;
    struct map headers = {0};
    each (rules, all)
        if ((*rules)->file.header && !names_header(given, (*rules)->file.header) &&
            map_add(&headers, first_header(*rules)))
            push(&own, *rules);
    option_sets sets = {0};
    if (given->files.count)
        push(&sets, files);
    else if (own.count > 1)
        warn_of_unclaimed(given);
    each (rules, own)
        push(&sets, library_of(given, *rules, own.count == 1 && !given->files.count));
    if (!sets.count)
        sets = headerless_libraries(files, all);
    if (!sets.count && all.count)
        fatal("'%s' has no 'file header=' line, so name the header too, or a library with -l",
              all.items[0]->path);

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
    return sets;
}

static bool is_by_label_alone(const struct rules *rules)
{
    each (rule, rules->list)
        if (!is_of_label(rule->pattern))
            return false;
    return !rules->file.header;
}

void share_rules(option_sets sets)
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
