#include "host/compiler.h"

#include "base/files.h"
#include "host/nvcc.h"
#include "host/process.h"

#include <unistd.h>

strings compiler_command(bool cxx)
{
    const char *value = variable(cxx ? "CXX" : "CC");
    if (value && is_file(value) && strchr(value, '/'))
        return STRINGS(value); /* whatever spaces its path has */
    strings words = split_words(value ? value : "");
    return words.count ? words : STRINGS(cxx ? "c++" : "cc");
}

bool has_compiler(void)
{
    const char *compiler = compiler_command(false).items[0];
    return strchr(compiler, '/') ? is_executable(compiler) : find_program(compiler) != NULL;
}

const char *ask_compiler(strings compiler, strings flags)
{
    return ask_tool(concatenated(compiler, flags), STDOUT_FILENO);
}

bool read_preprocessor_flag(const char *const **word, struct flag *flag)
{
    static const struct flag known[] = {{"-D", NULL, false},      {"-U", NULL, false},
                                        {"-I", NULL, true},       {"-isystem", NULL, true},
                                        {"-iquote", NULL, true},  {"-idirafter", NULL, true},
                                        {"-include", NULL, true}, {"-imacros", NULL, true}};
    for (size_t i = 0; i < COUNT(known); i++) {
        if (!starts_with(**word, known[i].name) || equal(**word, "-include-pch"))
            continue;
        *flag = known[i];
        flag->value = **word + strlen(flag->name);
        if (!*flag->value)
            flag->value = (*word)[1] ? *++*word : NULL;
        else if (*flag->value == '=' && flag->is_path) /* nvcc's spelling */
            flag->value++;
        return true;
    }
    return false;
}

bool names_directory(struct flag flag)
{
    return flag.is_path && !equal(flag.name, "-include") && !equal(flag.name, "-imacros");
}

bool is_prefix_map(const char *flag)
{
    return starts_with(flag, "-ffile-prefix-map=") || starts_with(flag, "-fdebug-prefix-map=") ||
           starts_with(flag, "-fmacro-prefix-map=");
}

void push_flag(strings *flags, struct flag flag)
{
    if (strlen(flag.name) == strlen("-I"))
        push(flags, format("%s%s", flag.name, flag.value));
    else
        push_all(flags, STRINGS(flag.name, flag.value));
}

strings flags_from(const char *directory, strings flags, bool keep_others)
{
    strings result = {0};
    for (const char *const *word = flags.items; word && *word; word++) {
        struct flag flag;
        if (!read_preprocessor_flag(&word, &flag)) {
            if (keep_others && !is_nvcc_flag(*word))
                push(&result, *word);
        } else if (flag.value) {
            /* What -include does not find here is looked up like a header. */
            if (flag.is_path &&
                (equal(flag.name, "-I") || path_exists(path_from(directory, flag.value))))
                flag.value = path_from(directory, flag.value);
            push_flag(&result, flag);
        }
    }
    return result;
}

static bool names_no_file(const char *flag)
{
    return starts_with(flag, "-std=") || equal(flag, "-pthread") || is_nvcc_flag(flag) ||
           (*flag == '-' && flag[1] && strchr("fgmOW", flag[1]) && !strpbrk(flag, ",=")) ||
           starts_with(flag, "-march=") || starts_with(flag, "-mtune=");
}

strings portable_flags(strings flags, const char **working_directory)
{
    strings result = {0};
    for (const char *const *word = flags.items; word && *word; word++) {
        struct flag flag;
        if (read_preprocessor_flag(&word, &flag) && flag.value) {
            if (flag.is_path)
                flag.value = located(flag.value);
            push_flag(&result, flag);
        } else if (!names_no_file(push(&result, *word))) {
            *working_directory = absolute_path(".");
        }
    }
    return result;
}

strings include_directories_in(strings flags)
{
    strings directories = {0};
    for (const char *const *word = flags.items; word && *word; word++) {
        struct flag flag;
        if (read_preprocessor_flag(&word, &flag) && flag.is_path && flag.value &&
            !is_file(flag.value))
            push(&directories, flag.value);
    }
    return directories;
}
