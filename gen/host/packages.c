#include "host/packages.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/map.h"
#include "host/conda.h"
#include "host/process.h"

#include <errno.h>
#include <stdlib.h>

static const char *tool_name(void)
{
    return variable("PKG_CONFIG") ? variable("PKG_CONFIG") : "pkg-config";
}

/* A package of conda's, which is named by its path, requires others there. */
static int run_about(const char *package, strings command, buffer *output)
{
    static const char name[] = "PKG_CONFIG_PATH";
    if (!strchr(package, '/') || !is_in_conda(package))
        return run_tool(command, output);
    const char *given = variable(name) ? copy(variable(name)) : NULL;
    strings directories = given ? STRINGS(given) : (strings){0};
    push_all(&directories, conda_package_directories());
    setenv(name, join(directories, ":"), true);
    int status = run_tool(command, output), cause = errno;
    if (given)
        setenv(name, given, true);
    else
        unsetenv(name);
    errno = cause;
    return status;
}

static struct map known_packages; /* a set */
static struct map packages_read;

bool package_exists(const char *name)
{
    if (!map_get(&known_packages, name) &&
        run_about(name, STRINGS(tool_name(), "--exists", "--", name), NULL) == 0)
        map_add(&known_packages, name);
    return map_get(&known_packages, name);
}

static const char *ask(const char *package, const char *question, const char *name)
{
    const char *tool = tool_name();
    buffer output = {0};
    if (run_about(package, STRINGS(tool, "--silence-errors", question, "--", name), &output) == 0)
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
    const struct package *earlier = map_get(&packages_read, name);
    if (earlier)
        return *earlier;
    struct package package = {0};
    const char *flags = ask(name, "--cflags", name);
    if (!flags)
        return package;
    package.flags = split_words(flags);
    strings directory = words_of(ask(name, "--variable=pcfiledir", name));
    if (ends_with(name, ".pc") && is_file(name))
        package.file = name;
    else if (directory.count && is_file(format("%s/%s.pc", directory.items[0], name)))
        package.file = format("%s/%s.pc", directory.items[0], name);

    strings foreign = STRINGS("-lc", "-lm", "-ldl", "-lrt", "-lpthread", "-lstdc++", "-latomic");
    const char *required = ask(name, "--print-requires", name);
    strings lines = split_lines(required ? required : "");
    each (line, lines)
        push_all(&foreign, words_of(ask(name, "--libs", *line)));
    strings words = words_of(ask(name, "--libs", name));
    each (word, words)
        if (starts_with(*word, "-L"))
            push(&package.library_directories, *word + strlen("-L"));
        else if (starts_with(*word, "-l") && !contains(foreign, *word))
            push(&package.libraries, *word + strlen("-l"));
    *map_slot(&packages_read, name) = memcpy(NEW(struct package), &package, sizeof package);
    return package;
}
