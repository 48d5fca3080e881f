/* Which files an overlay copies. */
#ifndef EMIT_MIRROR_H
#define EMIT_MIRROR_H

#include "plan/plan.h"

/* In DIR/overlay, or DIR for standalone headers. It has a list of each library's copies. */
#define OVERLAY_LISTS ".nvgen"

struct copy {
    const char *path; /* the original's, absolute, and with no link above it */
    const char *link; /* the real path that it leads to, if it is a link */
    buffer text;
    bool includes_copies, is_placeholder;
    /* The build takes it for an output, and its original is gone. An empty directory of that name
     * satisfies the build, and no #include finds it. */
    bool is_gone;
};

struct mirror {
    LIST(struct copy *) copies, links; /* the links are among the copies */
    struct map by_path;
    struct map followed; /* directories, to their real paths */
    strings beside; /* the sources that include an original by a path from their own directory */
    strings directories; /* a file that is added to one of these belongs in the overlay */
};

/* `guarded` is a set of real paths. The `wanted` files are copied in any case. */
struct mirror make_mirror(const struct plan *plan, const struct map *guarded, strings wanted);

/* Adds a file that has no original. */
void add_placeholder(struct mirror *mirror, const char *directory, const char *name, buffer text);

/* Makes sure that the overlay has this directory, by this path, if only an empty one. */
void keep_directory(struct mirror *mirror, const char *path);

/* Calls `found` for each source and header under a root, and gives the directories it went through.
 */
strings walk_root(const char *root, void (*found)(void *data, const char *path), void *data);

/* Whether a directory is nvgen's output, or a build's. */
bool is_output(const char *directory);

/* Those that a build can depend on: one where it puts its own files changes all the time. */
strings quiet_directories(strings directories, const char *output, strings busy);

/* DIR/overlay/<absolute path> */
const char *copy_path(const char *directory, const char *path);

#endif
