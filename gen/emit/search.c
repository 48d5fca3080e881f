#include "emit/search.h"

#include "base/files.h"
#include "host/compiler.h"

struct search {
    struct mirror *mirror;
    include_directories list;
    struct map seen;
};

static const char *const standard[] = {"/usr/local/include", "/usr/include"};

static bool is_in_standard(const char *real)
{
    return is_under(format("%s/", real), standard[0]) || is_under(format("%s/", real), standard[1]);
}

/* Each named one has a copy, since another library's overlay in the same output may fill it. */
static void add(struct search *search, struct include_directory directory)
{
    const char *real = directory.real = real_path(directory.given);
    if (!real || !map_add(&search->seen, format("%d%s", directory.only_quoted, real)))
        return;
    if (equal(real, standard[0]) || equal(real, standard[1]))
        directory = (struct include_directory){directory.given, real, .is_system = true};
    bool holds_originals = false;
    each (copy, search->mirror->copies)
        holds_originals |= is_under((*copy)->path, real) && !(*copy)->is_placeholder;
    if (holds_originals || directory.is_named) {
        keep_directory(search->mirror, directory.given);
        push(&search->list, directory);
    }
}

static void add_flags(struct search *search, strings flags, const char *name)
{
    bool is_named = equal(name, "-I") || equal(name, "-iquote");
    for (const char *const *word = flags.items; word && *word; word++) {
        struct flag flag;
        if (!read_preprocessor_flag(&word, &flag) || !flag.value || !equal(flag.name, name))
            continue;
        const char *real = equal(name, "-isystem") ? real_path(flag.value) : NULL;
        each (earlier, search->list) /* -isystem outweighs -I */
            earlier->is_system |= real && equal(earlier->real, real);
        add(search, (struct include_directory){flag.value, NULL, !is_named, equal(name, "-iquote"),
                                               is_named});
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
        bool is_system = is_in_standard(real);
        bool is_library_own = is_system && equal(real, directory_of(input->real_path)) &&
                              is_in_standard(directory_of(real));
        if (!is_library_own && !would_hide(search, plan->unit, real))
            add(search, (struct include_directory){same && equal(same, real) ? directory : real,
                                                   .is_system = is_system});
        if (strlen(real) < strlen(top) || (is_system && !is_in_standard(directory_of(real))))
            break;
    }
}

include_directories find_search_path(const struct plan *plan, struct mirror *mirror, strings flags)
{
    struct search search = {.mirror = mirror};
    add_flags(&search, flags, "-iquote");
    add_flags(&search, flags, "-I");
    add_flags(&search, flags, "-isystem");
    each (inclusion, plan->unit->inclusions)
        if (inclusion->directory && map_get(&mirror->by_path, inclusion->to->real_path))
            add(&search, (struct include_directory){inclusion->directory,
                                                    .is_system = inclusion->to->is_system});
    add_flags(&search, flags, "-idirafter");
    include_directories known = search.list;
    each (input, plan->unit->inputs)
        if (!is_source_name((*input)->path) && !directory_for(known, (*input)->real_path))
            guess(&search, plan, *input);
    return search.list;
}

strings directories_searched(const struct unit *unit, strings names)
{
    strings path = include_directories_in(unit->flags), below = {0}, found = {0};
    struct map on_path = {0}, is_below = {0};
    push(&path, "/usr/local/include");
    each (inclusion, unit->inclusions)
        if (inclusion->directory)
            push(&path, inclusion->directory);
    each (name, names)
        if (map_add(&is_below, directory_of(*name)))
            push(&below, directory_of(*name));
    each (directory, path) {
        if (!map_add(&on_path, *directory))
            continue;
        each (part, below) {
            const char *place = path_from(*directory, *part);
            while (!is_directory(place) && strlen(place) > 1)
                place = directory_of(place);
            push(&found, place);
        }
    }
    return found;
}
