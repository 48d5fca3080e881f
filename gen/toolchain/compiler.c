#include "toolchain/compiler.h"

#include "base/files.h"
#include "toolchain/process.h"

strings compiler_command(bool cxx)
{
    const char *value = variable(cxx ? "CXX" : "CC");
    if (value && is_file(value) && strchr(value, '/'))
        return STRINGS(value); /* whatever spaces its path has */
    strings words = split_words(value ? value : "");
    return words.count ? words : STRINGS(cxx ? "c++" : "cc");
}

const char *ask_compiler(const char *flag)
{
    strings command = compiler_command(false);
    buffer output = {0};
    push(&command, flag);
    if (run_tool(command, &output) != 0)
        return "";
    while (output.count && output.items[output.count - 1] == '\n')
        output.items[--output.count] = '\0';
    return text_of(output);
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
            if (keep_others)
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
