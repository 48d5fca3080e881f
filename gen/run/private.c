#include "run/private.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "run/nsys.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define USERS_TMPDIR_VARIABLE "NVGEN_NSYS_TMPDIR"

struct private_place make_private_place(const char *stem)
{
    const char *parent = absolute_path(temporary_root());
    const char *scratch = format("%s" NSYS_SCRATCH_SUFFIX, stem);
    const char *temporary = mkdtemp(format("%s/nvgen-XXXXXX", parent));
    if (!temporary) {
        error("cannot write in '%s': %s; name another directory in TMPDIR", parent,
              strerror(errno));
        return (struct private_place){0};
    }
    if (mkdir(scratch, S_IRWXU) != 0) {
        error("cannot make '%s': %s", scratch, strerror(errno));
        remove_tree(temporary);
        return (struct private_place){0};
    }
    const char *users = getenv("TMPDIR");
    if (users)
        setenv(USERS_TMPDIR_VARIABLE, users, true);
    setenv("TMPDIR", temporary, true);
    return (struct private_place){path_from(scratch, base_name(stem)), temporary};
}

void leave_private_place(struct private_place place)
{
    const char *scratch = directory_of(place.stem);
    strings names = list_directory(scratch);
    bool is_moved = true;
    each (name, names) {
        const char *path = path_from(scratch, *name);
        if (rank_of_capture(*name) >= 0 &&
            (chmod(path, S_IRUSR | S_IWUSR) != 0 ||
             rename(path, path_from(directory_of(scratch), *name)) != 0))
            is_moved = failure("cannot move '%s' into the trace as a private file: %s", path,
                               strerror(errno));
    }
    if (is_moved)
        remove_tree(scratch);
    remove_tree(place.temporary);
    restore_temporary_directory();
}

void restore_temporary_directory(void)
{
    const char *users = getenv(USERS_TMPDIR_VARIABLE);
    if (users)
        setenv("TMPDIR", users, true);
    else
        unsetenv("TMPDIR");
    unsetenv(USERS_TMPDIR_VARIABLE);
}
