/* Two rules of compilers decide the order of the flags: the last -D of a macro wins, and the first
 * -I that has a header wins. So a package's macros stand before the user's flags, and its
 * directories after them.
 *
 * A database has flags for each source. An overlay's NAME.cflags stands first in every compile of
 * the program, so it may hold only what changes none of them: the macros that all entries have, and
 * the include directories with which the entries of all FILEs begin. */
#include "driver/outside.h"

#include "base/files.h"
#include "host/compiler.h"
#include "host/database.h"
#include "host/libraries.h"
#include "host/packages.h"

/* A flag with its value, as one or two words. */
struct setting {
    strings words;
    const char *text;    /* the words together */
    const char *subject; /* the macro that it sets, or else the same as `text` */
    bool is_directory, is_for_preprocessor;
};

typedef LIST(struct setting) setting_list;

static setting_list settings_in(strings flags)
{
    setting_list list = {0};
    for (const char *const *word = flags.items; word && *word; word++) {
        struct flag flag;
        bool has_value = read_preprocessor_flag(&word, &flag) && flag.value;
        strings words = {0};
        if (has_value)
            push_flag(&words, flag);
        else
            push(&words, *word);
        const char *text = join(words, " ");
        struct setting setting = {words, text, text, has_value && names_directory(flag), has_value};
        if (has_value && !flag.is_path)
            setting.subject = copy_bytes(flag.value, strcspn(flag.value, "=("));
        push(&list, setting);
    }
    return list;
}

static setting_list only(setting_list all, bool directories)
{
    setting_list kept = {0};
    each (setting, all)
        if (setting->is_directory == directories)
            push(&kept, *setting);
    return kept;
}

static void add_settings(strings *flags, setting_list list)
{
    each (setting, list)
        push_all(flags, setting->words);
}

/* The first file's entry, and from the others' the directories, forced includes and macros that it
 * says nothing about. */
static strings flags_of_group(struct database *database, strings files)
{
    strings flags = {0};
    struct map subjects = {0}, lists = {0};
    each (file, files) {
        strings own = flags_of_file(database, *file);
        void **is_known = map_slot_by_numbers(&lists, "%p", (void *)own.items);
        setting_list settings = *is_known ? (setting_list){0} : settings_in(own);
        *is_known = database;
        each (setting, settings)
            if (file == files.items ||
                (setting->is_for_preprocessor && !map_get(&subjects, setting->subject)))
                push_all(&flags, setting->words);
        each (setting, settings)
            map_add(&subjects, setting->subject);
    }
    return flags;
}

/* The directories with which all the lists begin. A later one that they share stays out, since it
 * would come before a source's own. */
static setting_list leading_directories(flag_lists lists)
{
    setting_list shared = {0};
    each (list, lists) {
        setting_list own = only(settings_in(*list), true);
        shared = list == lists.items ? own : shared;
        size_t count = 0;
        while (count < shared.count && count < own.count &&
               equal(shared.items[count].text, own.items[count].text))
            count++;
        shared.count = count;
    }
    return shared;
}

/* All but the directories, as far as every list has them. */
static setting_list common_settings(flag_lists lists)
{
    setting_list shared =
        lists.count ? only(settings_in(lists.items[0]), false) : (setting_list){0};
    for (size_t i = 1; i < lists.count && shared.count; i++) {
        setting_list own = settings_in(lists.items[i]);
        struct map texts = {0};
        each (setting, own)
            map_add(&texts, setting->text);
        size_t kept = 0;
        each (setting, shared)
            if (map_get(&texts, setting->text))
                shared.items[kept++] = *setting;
        shared.count = kept;
    }
    return shared;
}

static struct database_flags flags_of_parses(struct database *database, strings files,
                                             strings of_build)
{
    struct database_flags result = {0};
    strings headers = {0};
    flag_lists used = {0};
    each (file, files) {
        strings own = {0};
        if (is_source_name(*file))
            own = push(&used, flags_of_file(database, *file));
        else
            push(&headers, *file);
        push(&result.of_sources, own);
        push(&result.languages, language_of_file(database, *file));
    }
    result.of_headers = of_build.count ? of_build : flags_of_group(database, headers);
    if (!used.count)
        push(&used, result.of_headers);
    add_settings(&result.shared, leading_directories(used));
    add_settings(&result.shared, common_settings(all_flags_in(database)));
    return result;
}

/* The wrappers' compiler need not be the build's, and then refuses the flags that are that one's
 * alone. */
static strings without_foreign_flags(strings flags)
{
    strings kept = {0};
    each (flag, flags) {
        bool may_be_foreign = starts_with(*flag, "-f") || starts_with(*flag, "--target=") ||
                              starts_with(*flag, "--gcc-");
        if (!may_be_foreign || *ask_compiler(compiler_command(false),
                                             STRINGS(*flag, "-E", "-dM", "-x", "c", "/dev/null")))
            push(&kept, *flag);
    }
    return kept;
}

static strings set_code_flags_aside(strings flags, strings *aside)
{
    strings kept = {0};
    each (flag, flags)
        push(is_code_flag(*flag) ? aside : &kept, *flag);
    return kept;
}

/* Headers are read together, as their wrappers include them. A source is compiled by itself. */
static bool needs_several_parses(const struct job_options *options)
{
    bool has_source = false;
    each (file, options->files)
        has_source |= is_source_name(*file);
    return options->mode == MODE_OVERLAY || (has_source && options->files.count > 1);
}

/* Returns the build's flags for every parse, and leaves the others in `result`. */
static strings flags_of_build(const struct job_options *options, struct database *database,
                              struct database_flags *result)
{
    strings given = build_flags(options->build_flags);
    bool is_split = database && needs_several_parses(options);
    if (is_split)
        *result = flags_of_parses(database, options->files, given);
    if (options->mode == MODE_OVERLAY)
        return is_split ? (strings){0} : given;

    strings flags =
        concatenated(database ? flags_of_group(database, options->files) : (strings){0}, given);
    strings for_code = {0};
    flags = set_code_flags_aside(flags, &for_code);
    flags = options->compile ? without_foreign_flags(flags) : flags;
    if (is_split)
        result->shared = flags;
    else
        result->of_headers = for_code;
    return is_split ? (strings){0} : flags;
}

struct database_flags take_outside_flags(struct job_options *options, strings *inputs)
{
    struct database *database = options->database ? read_database(options->database, inputs) : NULL;
    struct database_flags result = {0};
    strings flags = flags_of_build(options, database, &result), package_directories = {0};
    /* Other libraries of the command may share these lists. */
    options->library_directories = concatenated(options->library_directories, (strings){0});
    options->library_names = concatenated(options->library_names, (strings){0});
    bool library_named = options->library_names.count || options->library_files.count;
    each (name, options->packages) {
        struct package package = read_package(*name);
        add_settings(&flags, only(settings_in(package.flags), false));
        add_settings(&package_directories, only(settings_in(package.flags), true));
        if (package.file)
            push(inputs, package.file);
        push_all(&options->library_directories, package.library_directories);
        each (library, package.libraries)
            if (!library_named && find_library(*library, options->library_directories))
                push(&options->library_names, *library);
    }
    push_all(&flags, options->flags);
    push_all(&flags, package_directories);
    options->flags = flags;
    return result;
}
