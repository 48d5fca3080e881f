#include "host/conda.h"

#include "base/files.h"

static const char *prefix(void)
{
    return variable("CONDA_PREFIX") ? real_path(variable("CONDA_PREFIX")) : NULL;
}

static strings directories_among(strings names)
{
    strings found = {0};
    each (name, names)
        if (prefix() && is_directory(path_from(prefix(), *name)))
            push(&found, path_from(prefix(), *name));
    return found;
}

strings conda_directories(const char *name)
{
    strings names = STRINGS(name);
    strings targets = prefix() ? list_directory(path_from(prefix(), "targets")) : (strings){0};
    each (target, targets) /* from CUDA 13 on, Thrust is in cccl */
        push_all(&names, STRINGS(format("targets/%s/%s", *target, name),
                                 format("targets/%s/%s/cccl", *target, name)));
    return directories_among(names);
}

strings conda_package_directories(void)
{
    return directories_among(STRINGS("lib/pkgconfig", "share/pkgconfig"));
}

const char *conda_package(const char *name)
{
    return find_in(conda_package_directories(), STRINGS(format("%s.pc", name)));
}

strings conda_flags_for(const char *header)
{
    strings directories = conda_directories("include"), flags = {0};
    if (*header != '/' && find_in(directories, STRINGS(header)))
        each (directory, directories)
            push_all(&flags, STRINGS("-isystem", *directory));
    return flags;
}

bool is_in_conda(const char *path)
{
    return prefix() && real_path(path) && is_under(real_path(path), prefix());
}
