#include "toolchain/packages.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "toolchain/process.h"

#include <errno.h>

static const char *tool_name(void)
{
    return variable("PKG_CONFIG") ? variable("PKG_CONFIG") : "pkg-config";
}

bool package_exists(const char *name)
{
    return run_tool(STRINGS(tool_name(), "--exists", "--", name), NULL) == 0;
}

static const char *ask(const char *question, const char *name)
{
    const char *tool = tool_name();
    buffer output = {0};
    if (run_tool(STRINGS(tool, "--silence-errors", question, "--", name), &output) == 0)
        return text_of(output);
    if (errno)
        error("--pkg needs %s: %s; install it, or pass -I and -l", tool, strerror(errno));
    else
        error("pkg-config does not know '%s'; install its development package, or add the "
              "directory of its .pc file to PKG_CONFIG_PATH",
              name);
    return NULL;
}

static strings words_of(const char *answer)
{
    return split_words(answer ? answer : "");
}

struct package read_package(const char *name)
{
    struct package package = {0};
    const char *flags = ask("--cflags", name);
    if (!flags)
        return package;
    package.flags = split_words(flags);
    strings directory = words_of(ask("--variable=pcfiledir", name));
    if (directory.count && is_file(format("%s/%s.pc", directory.items[0], name)))
        package.file = format("%s/%s.pc", directory.items[0], name);

    strings foreign = STRINGS("-lc", "-lm", "-ldl", "-lrt", "-lpthread", "-lstdc++", "-latomic");
    const char *required = ask("--print-requires", name);
    strings lines = split_lines(required ? required : "");
    each (line, lines)
        push_all(&foreign, words_of(ask("--libs", *line)));
    strings words = words_of(ask("--libs", name));
    each (word, words)
        if (starts_with(*word, "-L"))
            push(&package.library_directories, *word + strlen("-L"));
        else if (starts_with(*word, "-l") && !contains(foreign, *word))
            push(&package.libraries, *word + strlen("-l"));
    return package;
}
