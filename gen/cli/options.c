#include "cli/options.h"

#include "base/files.h"
#include "cli/help.h"
#include "driver/language.h"
#include "host/compiler.h"
#include "host/database.h"
#include "host/nvcc.h"
#include "run/window.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *const command_names[] = {"gen", "build",  "list", "check", "migrate",
                                     "run", "report", "tune", "diff",  NULL};

enum {
    CHECKER = 1 << COMMAND_CHECK,
    LINTERS = CHECKER | 1 << COMMAND_MIGRATE,
    WRITERS = 1 << COMMAND_GEN | 1 << COMMAND_BUILD | LINTERS,
    LISTER = 1 << COMMAND_LIST | CHECKER,
    PARSERS = WRITERS | LISTER | 1 << COMMAND_RUN,
    REPORTER = 1 << COMMAND_REPORT,
    REPORTERS = REPORTER | 1 << COMMAND_DIFF
};

/* getopt is no use here: the compiler's flags have one dash and long names. */
struct option {
    const char *name;
    unsigned commands;
    enum { SWITCH, VALUE, VALUES, MODE, LANGUAGE, FLAGS, CONFIGURATION, AND, VERSUS } type;
    size_t field;
};

#define FIELD(name) offsetof(struct options, name)

static const struct option table[] = {
    {"-o", PARSERS | REPORTERS, VALUE, FIELD(job.output)},
    {"--and", PARSERS & ~(1 << COMMAND_MIGRATE), AND, 0},
    {"--mode", PARSERS, MODE, 0},
    {"--name", PARSERS, VALUE, FIELD(job.name)},
    {"--domain", PARSERS, VALUE, FIELD(job.domain)},
    {"--prefix", PARSERS, VALUE, FIELD(job.prefix)},
    {"--all", PARSERS, SWITCH, FIELD(job.all)},
    {"--standalone", WRITERS | LISTER, SWITCH, FIELD(job.standalone)},
    {"--rules", PARSERS, VALUES, FIELD(job.rules_names)},
    {"--root", PARSERS, VALUES, FIELD(job.roots)},
    {"--root-file", PARSERS, VALUES, FIELD(job.root_files)},
    {"--other-part", PARSERS, VALUES, FIELD(job.other_parts)},
    {"-l", PARSERS, VALUES, FIELD(job.library_names)},
    {"-L", PARSERS, VALUES, FIELD(job.library_directories)},
    {"--library", PARSERS, VALUES, FIELD(job.library_files)},
    {"--used-by", PARSERS, VALUES, FIELD(job.users)},
    {"-x", PARSERS, LANGUAGE, 0},
    {"--cflags", PARSERS, FLAGS, 0},
    {"--config", PARSERS, CONFIGURATION, 0},
    {"--known-copies", WRITERS, VALUE, FIELD(job.known_copies)},
    {"--build-flag", PARSERS, VALUES, FIELD(job.build_flags)},
    {"-p", PARSERS, VALUE, FIELD(job.database)},
    {"--pkg", PARSERS, VALUES, FIELD(job.packages)},
    {"--runtime", WRITERS, VALUE, FIELD(job.runtime)},
    {"--base-dir", WRITERS, VALUES, FIELD(job.base_directories)},
    {"--dep-target", WRITERS, VALUE, FIELD(job.depfile_target)},
    {"--quiet", PARSERS, SWITCH, FIELD(quiet)},
    {"--json", LISTER, SWITCH, FIELD(json)},
    {"--coverage", CHECKER, SWITCH, FIELD(coverage)},
    {"--branches", CHECKER, SWITCH, FIELD(branches)},
    {"--binary", CHECKER, VALUES, FIELD(binaries)},
    {"--baseline", CHECKER, VALUE, FIELD(baseline)},
    {"--ignore", CHECKER, VALUES, FIELD(ignored)},
    {"--range", LINTERS, VALUES, FIELD(ranges)},
    {"--keep-labels", 1 << COMMAND_MIGRATE, SWITCH, FIELD(keep_labels)},
    {"--auto", 1 << COMMAND_RUN, SWITCH, FIELD(automatic)},
    {"--timeline", 1 << COMMAND_RUN, SWITCH, FIELD(timeline)},
    {"--throttle", 1 << COMMAND_RUN, SWITCH, FIELD(throttle)},
    {"--show", 1 << COMMAND_RUN, SWITCH, FIELD(show)},
    {"--kokkos", 1 << COMMAND_RUN, SWITCH, FIELD(kokkos)},
    {"--gpu", 1 << COMMAND_RUN, SWITCH, FIELD(gpu)},
    {"--window", 1 << COMMAND_RUN | REPORTERS, VALUE, FIELD(window)},
    {"--budget", 1 << COMMAND_TUNE, VALUE, FIELD(budget)},
    {"--filter", 1 << COMMAND_TUNE, SWITCH, FIELD(filter)},
    {"--min-percent", REPORTERS, VALUE, FIELD(least_percent)},
    {"--fail-above", 1 << COMMAND_DIFF, VALUE, FIELD(fail_above)},
    {"--vs", 1 << COMMAND_DIFF, VERSUS, 0},
    {"--by", REPORTER, VALUE, FIELD(by)},
    {"--group", REPORTERS, SWITCH, FIELD(group)},
    {"--no-group", REPORTERS, SWITCH, FIELD(no_group)},
    {"--view", REPORTER, VALUE, FIELD(view)},
    {"--format", REPORTERS, VALUE, FIELD(format)},
};

void usage_error(const char *command, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    fputs("nvgen: error: ", stderr);
    vfprintf(stderr, pattern, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry 'nvgen %s%s--help'.\n", command, *command ? " " : "");
    exit(EXIT_BAD_USAGE);
}

#define misuse(options, ...) usage_error(command_names[(options)->command], __VA_ARGS__)

int choose_value(enum command command, const char *option, const char *value,
                 const char *const *choices)
{
    int index = index_of(choices, value);
    if (index < 0)
        usage_error(command_names[command], "%s takes %s, not '%s'", option,
                    join(strings_from(choices), " or "), value);
    return index;
}

double read_percent(enum command command, const char *option, const char *value, double most)
{
    if (!value)
        return -1;
    char *end;
    double percent = strtod(value, &end);
    if (end == value || (*end && !equal(end, "%")) || !(percent >= 0 && percent <= most))
        usage_error(command_names[command], "%s takes a number from 0 %s, not '%s'", option,
                    isinf(most) ? "up" : format("to %g", most), value);
    return percent;
}

struct window_option read_window(const struct options *options)
{
    struct window_option window = parse_window(options->window);
    if (options->window && !window.label)
        misuse(options,
               "--window takes LABEL:FIRST-LAST or LABEL:FIRST-, such as Geo::step:3-10, not '%s'; "
               "calls count from 1",
               printable(options->window));
    return window;
}

/* The option that a word starts, with `value` set if that is in the word too. */
static const struct option *find_option(const char *word, const char **value)
{
    for (const struct option *option = table; option < table + COUNT(table); option++) {
        if (!starts_with(word, option->name))
            continue;
        const char *rest = word + strlen(option->name);
        bool is_long = option->name[1] == '-';
        if (!*rest || !is_long || *rest == '=') {
            *value = *rest ? rest + is_long : NULL;
            return option;
        }
    }
    return NULL;
}

static void read_compiler_flags(struct options *options, const char *const *words);

enum { MOST_NESTED = 8 }; /* files of arguments that name others */

/* A build system can write such a file with no quoting, and no shell sees what is in it. */
static const char *const *with_argument_files(enum command command, const char *const *words,
                                              int depth)
{
    strings all = {0};
    for (; *words && !equal(*words, "--"); words++) {
        buffer contents;
        if (!equal(*words, "--arguments")) {
            push(&all, *words);
            continue;
        }
        if (!*++words)
            usage_error(command_names[command], "--arguments needs a value");
        if (!read_file(*words, &contents))
            fatal("cannot read '%s': %s", *words, why_unread());
        if (depth == MOST_NESTED)
            fatal("the file of arguments '%s' leads to itself", *words);
        strings lines = split(without_byte_order_mark(text_of(contents)), "\r\n");
        if (lines.count)
            push_all(&all, strings_from(with_argument_files(command, lines.items, depth + 1)));
    }
    push_all(&all, strings_from(words));
    return all.count ? all.items : words;
}

static void read_configuration(struct options *options, strings words)
{
    struct options added = {.command = options->command};
    bool headers_only = contains(words, "cuda-header");
    each (word, words)
        *word = equal(*word, "cuda-header") ? "cuda" : *word;
    if (words.count)
        read_compiler_flags(&added, with_argument_files(options->command, words.items, 0));
    strings flags = build_flags(added.job.build_flags);
    push_all(&flags, added.job.flags);
    push(&options->job.configurations, {added.job.language, headers_only, flags});
}

/* What is about the whole command, wherever it stands. The rest is one library's. */
static void take_shared(struct job_options *library, const struct job_options *from)
{
    library->mode = from->mode;
    library->compile = from->compile;
    library->standalone = from->standalone;
    library->output = from->output;
    library->users = from->users;
    library->runtime = from->runtime;
    library->depfile_target = from->depfile_target;
    library->base_directories = from->base_directories;
    library->known_copies = from->known_copies;
}

static void read_option(struct options *options, const struct option *option, const char *value,
                        const char *const **word)
{
    static const char *const languages[] = {"c", "c++", "cuda", NULL};
    if (!(option->commands & 1U << options->command))
        misuse(options, "'%s' is not an option of %s", option->name,
               command_names[options->command]);
    bool takes_value = option->type != SWITCH && option->type != AND && option->type != VERSUS;
    if (!takes_value && value)
        misuse(options, "%s takes no value", option->name);
    if (takes_value && !value)
        value = *++*word;
    bool may_be_empty = option->type == FLAGS || option->type == CONFIGURATION ||
                        option->field == FIELD(job.prefix);
    if (takes_value &&
        (!value || (!*value && !may_be_empty) || equal(value, "--") || equal(value, "--and")))
        misuse(options, "%s needs a value", option->name);

    void *field = (char *)options + option->field;
    switch (option->type) {
    case SWITCH:
        *(bool *)field = true;
        break;
    case VALUE:
        *(const char **)field = value;
        break;
    case VALUES:
        push((strings *)field, value);
        break;
    case MODE:
        options->has_mode = true;
        options->job.mode = (enum mode)choose_value(options->command, "--mode", value, mode_names);
        break;
    case LANGUAGE:
        options->job.language =
            language_named(value)
                ? language_named(value)
                : (enum language)(LANGUAGE_C +
                                  choose_value(options->command, "-x", value, languages));
        break;
    case AND:
        push(&options->libraries, options->job);
        options->job = (struct job_options){0};
        take_shared(&options->job, &options->libraries.items[options->libraries.count - 1]);
        break;
    case VERSUS:
        if (options->old_traces.count || !options->job.files.count)
            misuse(options, "--vs stands once, between the old traces and the new");
        options->old_traces = options->job.files;
        options->job.files = (strings){0};
        break;
    case FLAGS:
        read_compiler_flags(options, split_words(value).items);
        break;
    case CONFIGURATION:
        read_configuration(options, split_words(value));
        break;
    }
}

/* One of those that nvgen takes as a compiler does. */
static bool read_known_flag(struct options *options, const char *const **word)
{
    struct flag flag;
    if (starts_with(**word, "-std=") || equal(**word, "-pthread")) {
        push(&options->job.flags, **word);
        return true;
    }
    if (!read_preprocessor_flag(word, &flag))
        return false;
    if (!flag.value)
        misuse(options, "%s needs a value", flag.name);
    push_flag(&options->job.flags, flag);
    return true;
}

/* Among a compiler's flags, -x need not name a language: Intel's compilers have -xHost. */
static void read_x_flag(struct options *options, const char *value)
{
    if (language_named(value) || equal(value, "none"))
        options->job.language = language_named(value);
    else
        push(&options->job.flags, format("-x%s", value));
}

/* A compiler reads the words of FILE in place of @FILE. */
static strings with_response_files(const char *const *words, int depth)
{
    strings all = {0};
    for (; words && *words; words++) {
        buffer contents;
        if (**words != '@')
            push(&all, *words);
        else if (depth == MOST_NESTED)
            fatal("the response file '%s' leads to itself", *words + 1);
        else if (read_file(*words + 1, &contents))
            push_all(&all,
                     with_response_files(
                         split_words(without_byte_order_mark(text_of(contents))).items, depth + 1));
        else
            fatal("cannot read the response file '%s': %s", *words + 1, why_unread());
    }
    return all;
}

/* As in -Wp,-MD,geo.d, for which libclang would write that file. */
static bool asks_for_dependencies(const char *flag)
{
    return starts_with(flag, "-Wp,-M") && split(flag, ",").count <= 3;
}

/* A project's CFLAGS may say where the compiler's output goes, which is not theirs to say here. */
static void read_compiler_flags(struct options *options, const char *const *words)
{
    strings with_output = STRINGS("-o", "-MF", "-MT", "-MQ", "-MJ", "-aux-info", "-dumpbase",
                                  "-dumpbase-ext", "-dumpdir", "-wrapper");
    strings for_other_tools = STRINGS("-Xlinker", "-Xassembler", "-Xclang", "-mllvm");
    for (const char *const *word = with_response_files(words, 0).items; word && *word; word++) {
        const char *value;
        const struct option *option = find_option(*word, &value);
        if (words_of_idle_nvcc_flag(word))
            word += words_of_idle_nvcc_flag(word) - 1;
        else if (word[1] && (equal(*word, "-std") || equal(*word, "--std")))
            push(&options->job.flags, format("-std=%s", *++word));
        else if (word[1] && contains(for_other_tools, *word))
            push_all(&options->job.flags, STRINGS(word[0], word[1])), word++;
        else if (option && option->type == LANGUAGE && (value || word[1]))
            read_x_flag(options, value ? value : *++word);
        else if (option &&
                 (strchr("lLx", option->name[1]) || option->field == FIELD(job.build_flags)))
            read_option(options, option, value, &word);
        else if (word[1] && nvcc_flag_lacks_value(*word))
            push(&options->job.flags, format("%s=%s", word[0], word[1])), word++;
        else if (contains(with_output, *word))
            word += word[1] != NULL;
        else if (!read_known_flag(options, &word) && !starts_with(*word, "-M") &&
                 !asks_for_dependencies(*word) && !equal(*word, "-c"))
            push(&options->job.flags, *word);
    }
}

_Noreturn static void unknown_option(const struct options *options, const char *word)
{
    strings names = {0};
    for (const struct option *option = table; option < table + COUNT(table); option++)
        if (option->commands & 1U << options->command && option->name[1] == '-')
            push(&names, option->name);
    const char *hint = suggest(names.items, copy_bytes(word, strcspn(word, "=")));
    if (!hint && options->command == COMMAND_RUN)
        hint = "; COMMAND goes after --, and a compiler's flags in --cflags";
    else if (!hint)
        hint = options->command >= COMMAND_REPORT ? "" : "; a compiler's flags go in --cflags";
    misuse(options, "unknown option '%s'%s", word, hint);
}

static void read_word(struct options *options, const char *const **word)
{
    const char *value;
    const struct option *option =
        starts_with(**word, "-pedantic") ? NULL : find_option(**word, &value);
    if (equal(**word, "--help") || equal(**word, "-h"))
        exit_with_help(command_names[options->command]);
    if (equal(**word, "--version"))
        exit_with_version();
    if (***word != '-')
        push(&options->job.files, **word);
    else if (options->command < COMMAND_REPORT && read_known_flag(options, word))
        return;
    else if (option)
        read_option(options, option, value, word);
    else
        unknown_option(options, **word);
}

static bool names_library(const struct job_options *job)
{
    return job->files.count || job->rules_names.count ||
           (job->all && (job->library_names.count || job->library_files.count));
}

static void check_library(const struct options *options, const struct job_options *job)
{
    if (job->name && name_fault(job->name))
        misuse(options, "the name %s; it is part of file names", name_fault(job->name));
    if (job->mode == MODE_OVERLAY && job->users.count)
        misuse(options, "--used-by goes by symbols, and an overlay needs none; leave it out");
    if (job->configurations.count && job->mode != MODE_OVERLAY)
        misuse(options, "--config needs --mode overlay: wrappers are made for one set of flags");
    if (job->standalone && job->mode != MODE_OVERLAY)
        misuse(options, "--standalone needs --mode overlay: it puts guards into the headers");
    if (names_library(job) || options->automatic)
        return;
    if (options->libraries.count > 1)
        misuse(options, "name a library on each side of --and");
    if (options->command == COMMAND_RUN && job->all)
        misuse(options, "name the header to wrap, or a library with -l, before --; or pass --auto");
    if (options->command < COMMAND_RUN)
        misuse(options, "name at least one header, or pass --all and a library with -l");
}

/* Each gets what the whole command shares, and the compiler's flags that follow the --. */
static void finish_libraries(struct options *options, strings flags)
{
    options->automatic |= options->command == COMMAND_LIST && options->job.users.count &&
                          !options->libraries.count && !names_library(&options->job);
    push(&options->libraries, options->job);
    struct job_options last = options->job;
    each (library, options->libraries) {
        options->job = *library;
        take_shared(&options->job, &last);
        read_compiler_flags(options, flags.items);
        *library = options->job;
        if (options->command == COMMAND_MIGRATE ||
            (options->command == COMMAND_CHECK && library->configurations.count &&
             !options->has_mode))
            library->mode = MODE_OVERLAY;
        check_library(options, library);
    }
    options->job = options->libraries.items[0];
    if (!names_library(&options->job) && !options->automatic)
        options->libraries.count = 0;
}

/* Two traces need no --vs between them. */
static void finish_sides(struct options *options)
{
    strings files = options->job.files;
    if (!options->old_traces.count && files.count == 2) {
        push(&options->old_traces, files.items[0]);
        options->job.files = (strings){0};
        push(&options->job.files, files.items[1]);
    }
    if (!options->old_traces.count || !options->job.files.count)
        misuse(options,
               "name two traces, the old and then the new; or several as OLD... --vs NEW...");
}

struct options read_options(enum command command, const char *const *words)
{
    words = with_argument_files(command, words, 0);
    struct options options = {.command = command,
                              .job = {.mode = command == COMMAND_RUN ? MODE_PRELOAD : MODE_LINK,
                                      .compile = command != COMMAND_GEN}};
    for (; *words && !equal(*words, "--"); words++)
        read_word(&options, &words);
    strings rest = strings_from(words + (*words != NULL));
    if (command == COMMAND_RUN)
        options.program = rest;
    if (command >= COMMAND_REPORT)
        push_all(&options.job.files, rest);
    else
        finish_libraries(&options, command == COMMAND_RUN ? (strings){0} : rest);

    if (command == COMMAND_RUN && !options.program.count)
        misuse(&options, "name the command to run, after --");
    if (command == COMMAND_RUN && options.job.mode != MODE_PRELOAD)
        misuse(&options, "run uses preload mode; build other modes' wrappers into the program, and "
                         "name no FILE");
    if (command == COMMAND_DIFF)
        finish_sides(&options);
    if (command >= COMMAND_REPORT && command != COMMAND_DIFF && options.job.files.count > 1)
        misuse(&options, "name one trace");
    return options;
}
