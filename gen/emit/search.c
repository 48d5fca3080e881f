#include "emit/search.h"

#include "base/files.h"
#include "toolchain/compiler.h"

struct search {
    const struct mirror *mirror;
    include_directories list;
    struct map seen;
};

static bool is_standard(const char *real)
{
    return equal(real, "/usr/include") || equal(real, "/usr/local/include");
}

static void add(struct search *search, const char *given, bool is_system, bool only_quoted)
{
    const char *real = real_path(given);
    if (!real || !map_add(&search->seen, format("%d%s", only_quoted, real)))
        return;
    each (copy, search->mirror->copies)
        if (is_under((*copy)->path, real)) {
            push(&search->list, {given, real, is_system || is_standard(real), only_quoted});
            return;
        }
}

static void add_flags(struct search *search, strings flags, const char *name)
{
    for (const char *const *word = flags.items; word && *word; word++) {
        struct flag flag;
        if (read_preprocessor_flag(&word, &flag) && flag.value && equal(flag.name, name))
            add(search, flag.value, !equal(name, "-I") && !equal(name, "-iquote"),
                equal(name, "-iquote"));
    }
}

const struct include_directory *directory_for(include_directories list, const char *path)
{
    const struct include_directory *best = NULL;
    each (directory, list)
        if (is_under(path, directory->real) &&
            (!best || strlen(directory->real) > strlen(best->real)))
            best = directory;
    return best;
}

/* As a library's own time.h would hide the system's. */
static bool would_hide(const struct search *search, const struct unit *unit, const char *directory)
{
    each (copy, search->mirror->copies) {
        if (!is_under((*copy)->path, directory))
            continue;
        const char *name = (*copy)->path + strlen(directory) + 1;
        const char *other = real_path(path_from("/usr/include", name));
        if (other && !equal(other, (*copy)->path))
            return true;
    }
    each (inclusion, unit->inclusions) {
        const char *path = inclusion->directory ? path_from(directory, inclusion->name) : "";
        if (map_get(&search->mirror->by_path, path) && !equal(path, inclusion->to->real_path))
            return true;
    }
    return false;
}

/* Where no flag says how programs name a header, it may be from any directory up to just above its
 * root. */
static void guess(struct search *search, const struct plan *plan, const struct source *input)
{
    const char *directory = directory_of(input->path), *top = directory_of(input->real_path);
    each (root, plan->request->roots)
        if (is_under(input->real_path, *root) && strlen(*root) < strlen(top))
            top = *root;
    for (const char *real = directory_of(input->real_path); strlen(real) > 1;
         real = directory_of(real), directory = directory_of(directory)) {
        const char *same = real_path(directory);
        if (!would_hide(search, plan->unit, real))
            add(search, same && equal(same, real) ? directory : real, false, false);
        if (strlen(real) < strlen(top))
            break;
    }
}

include_directories find_search_path(const struct plan *plan, const struct mirror *mirror,
                                     strings flags)
{
    struct search search = {.mirror = mirror};
    add_flags(&search, flags, "-iquote");
    add_flags(&search, flags, "-I");
    add_flags(&search, flags, "-isystem");
    each (inclusion, plan->unit->inclusions)
        if (inclusion->directory && map_get(&mirror->by_path, inclusion->to->real_path))
            add(&search, inclusion->directory, true, false);
    add_flags(&search, flags, "-idirafter");
    include_directories known = search.list;
    each (input, plan->unit->inputs)
        if (!is_source_name((*input)->path) && !directory_for(known, (*input)->real_path))
            guess(&search, plan, *input);
    return search.list;
}
