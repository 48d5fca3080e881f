#include "emit/edited.h"

#include "base/diagnostics.h"
#include "base/files.h"

#include <errno.h>
#include <unistd.h>

static const char notice[] = "/* nvgen's copy: edit the original. ";

/* Copies outlive a release of nvgen, so another hash would need another notice. */
static const char *first_line(const char *rest, size_t size)
{
    return format("%s%016jx */\n", notice, (uintmax_t)hash_bytes(rest, size));
}

buffer sealed(buffer text)
{
    buffer out = {0};
    append(&out, first_line(text_of(text), text.count));
    append_bytes(&out, text_of(text), text.count);
    return out;
}

static buffer after_first_line(buffer text)
{
    size_t length = strcspn(text_of(text), "\n");
    length += length < text.count;
    return (buffer){(char *)text_of(text) + length, text.count - length, 0};
}

void rescue_edit(const char *path, const char *original, buffer replacement)
{
    buffer text;
    if (*link_target(path) || !read_file(path, &text) || !text.count)
        return;
    buffer rest = after_first_line(text), wanted = after_first_line(replacement);
    /* A copy from before there were seals cannot tell. */
    if (starts_with(text.items, first_line(rest.items, rest.count)) ||
        starts_with(text.items, format("%s*/\n", notice)) ||
        (rest.count && rest.count == wanted.count &&
         memcmp(rest.items, text_of(wanted), rest.count) == 0))
        return;
    const char *kept = format("%s.edited", path);
    for (unsigned number = 2; path_exists(kept); number++)
        kept = format("%s.edited-%u", path, number);
    if (!write_file(kept, text)) {
        error("'%s' was edited, and cannot be kept as '%s': %s; make that change in '%s', and "
              "remove the copy",
              path, kept, strerror(errno), original);
        return;
    }
    warning_at((struct place){.file = path},
               "this copy was edited, and is being replaced; your version is kept as '%s': make "
               "that change in '%s'",
               kept, original);
}
