#include "host/libraries.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "host/compiler.h"
#include "host/conda.h"
#include "host/nvcc.h"

#include <ctype.h>

/* The toolkit comes before the compiler's own, which may include the toolkit's stubs. */
static strings standard_directories(void)
{
    static strings directories;
    if (directories.count)
        return directories;
    if (cuda_directory("lib64"))
        push(&directories, cuda_directory("lib64"));
    if (cuda_directory("lib"))
        push(&directories, cuda_directory("lib"));
    const char *listed = strstr(
        ask_compiler(compiler_command(false), STRINGS("-print-search-dirs")), "libraries: =");
    if (listed)
        push_all(&directories, split(listed + strlen("libraries: ="), ":\n"));
    if (variable("LIBRARY_PATH"))
        push_all(&directories, split(variable("LIBRARY_PATH"), ":"));
    if (variable("LD_LIBRARY_PATH"))
        push_all(&directories, split(variable("LD_LIBRARY_PATH"), ":"));
    push_all(&directories, STRINGS("/usr/local/lib64", "/usr/local/lib", "/usr/lib64", "/usr/lib"));
    if (cuda_directory("lib64/stubs"))
        push(&directories, cuda_directory("lib64/stubs"));
    push_all(&directories, conda_directories("lib"));
    push_all(&directories, conda_directories("lib/stubs"));
    return directories;
}

const char *find_library(const char *name, strings directories)
{
    strings files = *name == ':' ? STRINGS(name + 1)
                                 : STRINGS(format("lib%s.so", name), format("lib%s.a", name));
    const char *path = find_in(directories, files);
    return path ? path : find_in(standard_directories(), files);
}

/* The highest libNAME.so.N, or null. */
static const char *find_versioned_library(const char *name, strings directories)
{
    const char *start = format("lib%s.so.", name), *best = NULL;
    strings all = concatenated(directories, standard_directories());
    each (directory, all) {
        strings files = list_directory(*directory);
        each (file, files)
            if (starts_with(*file, start) && isdigit((unsigned char)(*file)[strlen(*file) - 1]) &&
                is_file(path_from(*directory, *file)) && (!best || strverscmp(*file, best) > 0))
                best = *file;
        if (best)
            return path_from(*directory, best);
    }
    return NULL;
}

const char *require_library(const char *name, strings directories, bool may_lack_link)
{
    const char *path = find_library(name, directories);
    if (!path && may_lack_link)
        path = find_versioned_library(name, directories);
    if (!path)
        error(
            "cannot find the library -l%s; name its directory with -L, or its file with --library",
            name);
    return path;
}
