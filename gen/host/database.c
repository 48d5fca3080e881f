/* A database is read once. A source finds its own entry in a table of real paths. A header has no
 * entry, so all of them are scored for it. Most entries of a build have the same flags, so equal
 * flags are kept once, and a header is looked for once in their directories. */
#include "host/database.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/json.h"
#include "base/map.h"
#include "host/compiler.h"
#include "host/nvcc.h"

enum { DEEPEST_RESPONSE_FILE = 8 };

/* The flags of one or more entries. */
struct flag_set {
    strings flags;
    strings directories; /* the real paths of their include directories */
    const char *asked;   /* the header that was last looked for there */
    bool finds_it;
};

struct entry {
    const char *source; /* its real path, if it exists */
    struct flag_set *set;
    const char *language; /* after the last -x, or empty */
};

struct database {
    LIST(struct entry *) entries;
    LIST(struct flag_set *) sets;
    struct map by_source; /* leads to its first entry */
    struct map by_flags;  /* leads to a set */
};

static bool expand_long_flag(strings *out, const char *const **word)
{
    static const char *const names[][2] = {{"--include-path", "-I"},
                                           {"--system-include", "-isystem"},
                                           {"--define-macro", "-D"},
                                           {"--undefine-macro", "-U"},
                                           {"--pre-include", "-include"}};
    const char *name = copy_bytes(**word, strcspn(**word, "=")), *value = **word + strlen(name);
    for (size_t i = 0; i < COUNT(names); i++) {
        if (!equal(name, names[i][0]) || !(*value || (*word)[1]))
            continue;
        strings values = split(*value ? value + 1 : *++*word, ",");
        each (item, values)
            push_all(out, STRINGS(names[i][1], *item));
        return true;
    }
    return false;
}

/* Opens response files, which it adds to `opened`, and gives nvcc's flags their usual spelling. */
static void expand(strings *out, strings words, const char *directory, int depth, strings *opened)
{
    for (const char *const *word = words.items; word && *word; word++) {
        const char *file = **word == '@' ? *word + 1 : NULL;
        if (word[1] && (equal(*word, "--options-file") || equal(*word, "-optf")))
            file = *++word;
        buffer contents;
        if (starts_with(*word, "--options-file="))
            file = strchr(*word, '=') + 1;
        if (file && depth < DEEPEST_RESPONSE_FILE &&
            read_file(path_from(directory, file), &contents) &&
            push(opened, path_from(directory, file)))
            expand(out, split_words(text_of(contents)), directory, depth + 1, opened);
        else if (word[1] && (equal(*word, "-std") || equal(*word, "--std")))
            push(out, format("-std=%s", *++word));
        else if (word[1] && (equal(*word, "--sysroot") || equal(*word, "-isysroot")))
            push(out, format("--sysroot=%s", path_from(directory, *++word)));
        else if (starts_with(*word, "--sysroot="))
            push(out, format("--sysroot=%s", path_from(directory, strchr(*word, '=') + 1)));
        else if (word[1] && equal(*word, "-target"))
            push(out, format("--target=%s", *++word));
        else if (word[1] && nvcc_flag_lacks_value(*word))
            push(out, format("%s=%s", word[0], word[1])), word++;
        else if (starts_with(*word, "-Wp,"))
            expand(out, split(*word + strlen("-Wp,"), ","), directory, depth, opened);
        else if (word[1] && (equal(*word, "-Xcompiler") || equal(*word, "--compiler-options")))
            expand(out, split(*++word, ", "), directory, depth, opened);
        else if (starts_with(*word, "-Xcompiler=") || starts_with(*word, "--compiler-options="))
            expand(out, split(strchr(*word, '=') + 1, ", "), directory, depth, opened);
        else if (expand_long_flag(out, &word))
            continue;
        else if (!equal(*word, "-Xclang") && !equal(*word, "-Xpreprocessor"))
            push(out, starts_with(*word, "--std=") ? *word + 1 : *word);
    }
}

/* Those that change a type's layout or name, how it is passed, the syntax, the system's headers or
 * a predefined macro. They also compile the wrappers. */
static bool bears_on_headers(const char *flag)
{
    static const char *const starts[] = {"-std=",
                                         "-ansi",
                                         "-pthread",
                                         "-stdlib=",
                                         "--sysroot=",
                                         "-nostdinc",
                                         "--gcc-toolchain=",
                                         "--target=",
                                         "-march=",
                                         "-mcpu=",
                                         "-mabi=",
                                         "-mfpu=",
                                         "-mfloat-abi=",
                                         "-msve-vector-bits="};
    /* Each after -f or -fno-. */
    static const char *const features[] = {"short-",           "pack-struct",
                                           "signed-char",      "unsigned-char",
                                           "openmp",           "openacc",
                                           "ms-extensions",    "plan9-extensions",
                                           "exceptions",       "rtti",
                                           "char8_t",          "freestanding",
                                           "hosted",           "gnu89-inline",
                                           "gnu-keywords",     "operator-names",
                                           "permissive",       "coroutines",
                                           "concepts",         "sized-deallocation",
                                           "aligned-new",      "template-depth",
                                           "constexpr-",       "fast-math",
                                           "finite-math-only", "dollars-in-identifiers"};
    /* An -m with no value is a feature of the processor, but for these. */
    static const char *const not_features[] = {"-mllvm",          "-maxrregcount", "-mfentry",
                                               "-mrecord-mcount", "-mnop-mcount",  NULL};
    for (size_t i = 0; i < COUNT(starts); i++)
        if (starts_with(flag, starts[i]))
            return true;
    for (size_t i = 0; i < COUNT(features) && starts_with(flag, "-f"); i++)
        if (starts_with(flag + strlen(starts_with(flag, "-fno-") ? "-fno-" : "-f"), features[i]))
            return true;
    return is_nvcc_flag(flag) || is_prefix_map(flag) ||
           (starts_with(flag, "-m") && !strchr(flag, '=') && index_of(not_features, flag) < 0);
}

bool is_code_flag(const char *flag)
{
    static const char *const features[] = {
        "pic", "PIC", "pie", "PIE", "sanitize=", "stack-protector", "cf-protection"};
    for (size_t i = 0; i < COUNT(features) && starts_with(flag, "-f"); i++)
        if (starts_with(flag + strlen(starts_with(flag, "-fno-") ? "-fno-" : "-f"), features[i]))
            return true;
    return starts_with(flag, "-O");
}

static strings read_command(strings words, const char *directory, strings *opened)
{
    strings expanded = {0};
    expand(&expanded, words, directory, 0, opened);
    strings flags = flags_from(directory, expanded, false);
    each (word, expanded)
        if (bears_on_headers(*word) || is_code_flag(*word))
            push(&flags, *word);
    return flags;
}

strings header_flags(strings words, const char *directory)
{
    return read_command(words, directory, &(strings){0});
}

strings build_flags(strings flags)
{
    strings words = {0};
    const char *directory = ".";
    each (flag, flags)
        if (starts_with(*flag, "-working-directory="))
            directory = strchr(*flag, '=') + 1;
        else if (starts_with(*flag, "SHELL:"))
            push_all(&words, split_words(*flag + strlen("SHELL:")));
        else
            push(&words, *flag);
    return header_flags(words, absolute_path(directory));
}

static strings words_of(const json_t *entry)
{
    strings words = {0};
    size_t index;
    const json_t *argument;
    json_array_foreach (json_object_get(entry, "arguments"), index, argument)
        if (json_is_string(argument))
            push(&words, json_string_value(argument));
    if (!words.count && get_text(entry, "command"))
        words = split_words(get_text(entry, "command"));
    return words;
}

static const char *language_in(strings words)
{
    const char *name = "";
    each (word, words)
        if (equal(*word, "-x") && word[1])
            name = word[1];
        else if (starts_with(*word, "-xc"))
            name = *word + strlen("-x");
    return name;
}

static struct flag_set *set_for(struct database *database, strings flags)
{
    void **slot = map_slot(&database->by_flags, join(flags, "\x1F"));
    if (*slot)
        return *slot;
    struct flag_set *set = *slot = push(&database->sets, NEW(struct flag_set));
    set->flags = flags;
    strings directories = include_directories_in(flags);
    each (directory, directories) {
        const char *real = real_path(*directory);
        if (real)
            push(&set->directories, real);
    }
    return set;
}

struct database *read_database(const char *place, strings *inputs)
{
    const char *path = is_file(place) ? place : path_from(place, "compile_commands.json");
    struct database *database = NEW(struct database);
    push(inputs, path);
    size_t index;
    json_t *entries = read_json(
               path, "have the build write it: CMake does with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"),
           *entry;
    json_array_foreach (entries, index, entry) {
        const char *directory = get_text(entry, "directory"), *source = get_text(entry, "file");
        if (!directory || !source ||
            !(get_text(entry, "command") || json_object_get(entry, "arguments")))
            continue;
        directory = absolute_path(path_from(directory_of(path), directory));
        source = path_from(directory, source);
        const char *real = real_path(source);
        strings words = words_of(entry);
        struct entry *read = NEW(struct entry);
        *read = (struct entry){real ? real : source,
                               set_for(database, read_command(words, directory, inputs)),
                               language_in(words)};
        push(&database->entries, read);
        if (real && !map_get(&database->by_source, real))
            *map_slot(&database->by_source, real) = read;
    }
    if (entries && !database->entries.count)
        error_at((struct place){.file = path},
                 "no entry has a directory, a file and a command; have the build write it again");
    return database;
}

static size_t shared_directories(const char *a, const char *b)
{
    size_t count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

static bool same_stem(const char *a, const char *b)
{
    size_t length = strcspn(base_name(a), ".");
    return strncmp(base_name(a), base_name(b), length + 1) == 0;
}

static bool finds(struct flag_set *set, const char *file, const char *real_file)
{
    if (set->asked == file)
        return set->finds_it;
    set->asked = file;
    set->finds_it = false;
    each (directory, set->directories)
        set->finds_it |=
            real_file ? is_under(real_file, *directory) : is_file(path_from(*directory, file));
    return set->finds_it;
}

strings flags_of_file(struct database *database, const char *file)
{
    enum { ON_INCLUDE_PATH = 2000, SAME_STEM = 1000 };
    const char *real_file = real_path(file);
    const struct entry *own = real_file ? map_get(&database->by_source, real_file) : NULL;
    if (own)
        return own->set->flags;
    const struct flag_set *best = NULL;
    size_t best_score = 0;
    each (entry, database->entries) {
        size_t score = ON_INCLUDE_PATH * (size_t)finds((*entry)->set, file, real_file) +
                       SAME_STEM * (size_t)same_stem((*entry)->source, file) +
                       shared_directories((*entry)->source, real_file ? real_file : "");
        if (!best || score > best_score) {
            best_score = score;
            best = (*entry)->set;
        }
    }
    return best ? best->flags : (strings){0};
}

const char *language_of_file(const struct database *database, const char *file)
{
    const char *real_file = real_path(file);
    const struct entry *own = real_file ? map_get(&database->by_source, real_file) : NULL;
    return own ? own->language : "";
}

flag_lists all_flags_in(const struct database *database)
{
    flag_lists lists = {0};
    each (set, database->sets)
        push(&lists, (*set)->flags);
    return lists;
}
