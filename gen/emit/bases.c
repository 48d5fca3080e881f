/* A copy lies at DIR/overlay/<absolute path>, which has the checkout's path in it twice. A
 * compiler's -ffile-prefix-map and ccache's base_dir rewrite only the start of a path, so the
 * second would reach the debug information and the cache's key. A build therefore names the copies
 * through a link to the copy of its checkout. The copies themselves stay in the mirror of the whole
 * file system, where an #include with ".." finds what it found before. */
#include "emit/bases.h"

#include "base/files.h"
#include "emit/stage.h"

bases stage_bases(strings directories, const char *library, const char *output,
                  struct mirror *mirror)
{
    bases list = {0};
    each (directory, directories) {
        if (!is_directory(*directory)) {
            error("--base-dir '%s' is no directory; name the top of the sources", *directory);
            break;
        }
        struct base base = {real_path(*directory),
                            format("overlay/.%s.%zu", library, list.count + 1)};
        keep_directory(mirror, base.real);
        /* Ninja makes the directories of a command's outputs before it runs the command. */
        const char *place = path_from(output, base.link);
        if (!*link_target(place) && is_directory(place))
            remove_tree(place);
        stage_link(base.link, equal(base.real, "/") ? "." : base.real + 1);
        push(&list, base);
    }
    return list;
}

const char *portable_copy_path(bases list, const char *output, const char *real)
{
    const struct base *nearest = NULL;
    each (base, list)
        if ((equal(real, base->real) || is_under(real, base->real)) &&
            (!nearest || strlen(base->real) > strlen(nearest->real)))
            nearest = base;
    if (!nearest)
        return copy_path(output, real);
    const char *top = path_from(output, nearest->link);
    return equal(real, nearest->real) ? top : path_from(top, path_below(real, nearest->real));
}
