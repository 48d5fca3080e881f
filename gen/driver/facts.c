/* Each parse of an overlay is kept in a file of the cache, so that an edit costs only the parses
 * that read the edited file. A kept unit is used if three things hold:
 *
 * - The request is the same. The file is named by a hash of all its fields, as libclang gets them,
 *   in a directory whose key has the working directory, the compilers and their search paths.
 * - nvgen, its parser and libclang are the same, and the file is whole. Its checksum starts from
 *   their stamps.
 * - The files that were read are the same, and no other would be found: see host/watches.h.
 *
 * A file is renamed into place, so runs need no lock. Whatever fails here only costs a parse. */
#include "driver/facts.h"

#include "base/files.h"
#include "host/cache.h"
#include "host/compiler.h"
#include "host/conda.h"
#include "host/home.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

extern const struct shape *const shape_of_facts,
    *const shape_of_parse_request, *const shape_of_probe, *const shape_of_signature;

static void *module;
static const char *directory; /* null while nothing is kept */
static uint64_t programs;     /* the stamps of the parser and libclang */

const struct parser_module *load_parser(void)
{
    static const struct parser_module *parser;
    if (parser)
        return parser;
    module = dlopen(home_path(PARSER_FILE), RTLD_LAZY);
    parser = module ? dlsym(module, "parser_module") : NULL;
    const char *cause = parser ? NULL : dlerror();
    if (cause && (strstr(cause, "failed to map") || strstr(cause, "cannot map") ||
                  strstr(cause, "cannot allocate")))
        error("cannot load the parser: %s; it is out of memory, unless its file system forbids "
              "running programs",
              cause);
    else if (!parser)
        error("cannot load the parser: %s; install that libclang, or build nvgen again", cause);
    return parser;
}

void keep_facts(void)
{
    if (directory)
        return;
    const char *place = cache_directory(hash_text(hash_text(0, "facts"), absolute_path(".")));
    Dl_info clang;
    if (!place || !make_directories(place) || !dladdr(dlsym(module, "clang_createIndex"), &clang))
        return;
    directory = place;
    programs = hash_number(stamp_of_file(home_path(PARSER_FILE)), stamp_of_file(clang.dli_fname));
}

void remove_old_facts(void)
{
    enum { WEEK = 7 * 24 * 3600 };
    strings names = directory ? list_directory(directory) : (strings){0};
    each (name, names) {
        struct stat status;
        const char *path = path_from(directory, *name);
        if (stat(path, &status) == 0 && status.st_mtime < time(NULL) - WEEK)
            remove(path);
    }
}

/* A sum, since the keys of a map are in no order. */
static uint64_t hash_map(const struct map *map, bool of_reasons)
{
    uint64_t sum = map != NULL;
    const char *key;
    for (size_t at = 0; map && (key = map_next(map, &at));)
        sum += hash_text(of_reasons ? ((const struct reason *)map_get(map, key))->kind : 0, key);
    return sum;
}

/* The parser asks only whether the libraries define a symbol, so a library that is built again with
 * the same symbols costs no parse. */
static uint64_t key_of(const struct parse_request *request)
{
    static _Thread_local const struct map *symbols;
    static _Thread_local uint64_t of_symbols;
    if (symbols != request->defined)
        of_symbols = hash_map(symbols = request->defined, false);
    struct parse_request rest = *request;
    rest.defined = rest.barred_calls = NULL;
    rest.probes = (probes){0};
    uint64_t key = hash_number(of_symbols, hash_map(request->barred_calls, true));
    return hash_value(hash_number(key, request->probes.count != 0), shape_of_parse_request, &rest);
}

static struct probe without_function(struct probe probe)
{
    probe.function = NULL;
    return probe;
}

/* A probe is put into the text of its function's body, among its parameters. Probes change with
 * each edit, so they go into the seal and not the key, and new ones replace the old in one file. */
static uint64_t hash_probes(uint64_t hash, probes list)
{
    const struct source *hashed = NULL;
    each (at, list) {
        const struct body *body = (*at)->function->body;
        struct probe probe = without_function(**at);
        hash = hash_value(hash, shape_of_probe, &probe);
        hash = hash_value(hash, shape_of_signature, &(*at)->function->signature);
        hash = hash_number(hash_number(hash, body->block.start), body->block.end);
        hash = hash_text(hash, body->source->real_path);
        if (body->source != hashed)
            hash =
                hash_number(hash, hash_bytes(body->source->text.items, body->source->text.count));
        hashed = body->source;
    }
    return hash;
}

static void give_answers(const struct facts *facts, probes list)
{
    for (size_t i = 0; i < list.count; i++) {
        const struct function *function = list.items[i]->function;
        *list.items[i] = facts->answers.items[i];
        list.items[i]->function = function;
    }
}

/* Whether a flag may make clang read files, or search directories, that no watch would cover. */
static bool has_hidden_inputs(strings flags)
{
    strings starts = STRINGS("@", "-i", "-F", "-B", "-Wp,", "-Xclang", "-Xpreprocessor",
                             "--include", "--imacros", "--sysroot", "--embed", "-cxx-isystem",
                             "-fmodule", "-fprebuilt", "--config");
    for (const char *const *word = flags.items; word && *word; word++) {
        struct flag flag;
        if (read_preprocessor_flag(&word, &flag) || starts_with(*word, "--sysroot="))
            continue;
        each (start, starts)
            if (starts_with(*word, *start))
                return true;
    }
    return false;
}

/* Those of the flags, the environment and the system; those in which a header was found; and, for a
 * quoted name, that of each file. */
static strings searched_by(const struct parse_request *request, const struct unit *unit)
{
    strings found = include_directories_in(request->flags);
    strings variables = STRINGS("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH");
    each (name, variables)
        push_all(&found, directories_in_variable(*name));
    const char *root = "";
    each (flag, request->flags)
        root = starts_with(*flag, "--sysroot=") ? strchr(*flag, '=') + 1 : root;
    push_all(&found, STRINGS(format("%s/usr/local/include", root), format("%s/usr/include", root),
                             format("%s/usr/include/%.*s-linux-gnu", root,
                                    (int)strcspn(unit->target, "-"), unit->target)));
    push_all(&found, conda_directories("include"));
    if (request->bodies) /* for wrappers, the request's key tells what is found there */
        push(&found, ".");
    if (request->gcc_headers)
        push(&found, request->gcc_headers);
    each (inclusion, unit->inclusions)
        if (inclusion->directory)
            push(&found, inclusion->directory);
    each (source, unit->sources)
        push(&found, directory_of((*source)->path));
    return found;
}

static struct dependencies dependencies_of(const struct parse_request *request,
                                           const struct unit *unit)
{
    struct dependencies seen = {.directories = searched_by(request, unit),
                                .names = unit->header_names};
    each (source, unit->sources)
        push(&seen.files, (*source)->path);
    return seen;
}

/* What all parses have seen, with each path once. */
static struct sightings {
    struct dependencies seen;
    struct map files, directories, names;
    bool is_partial;
} so_far;

static void add_new(strings *list, struct map *set, strings more)
{
    each (item, more)
        if (map_add(set, *item))
            push(list, *item);
}

static void add_sightings(const struct parse_request *request, const struct unit *unit)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct dependencies seen = dependencies_of(request, unit);
    pthread_mutex_lock(&lock);
    add_new(&so_far.seen.files, &so_far.files, seen.files);
    add_new(&so_far.seen.directories, &so_far.directories, seen.directories);
    add_new(&so_far.seen.names, &so_far.names, seen.names);
    so_far.is_partial |= has_hidden_inputs(request->flags);
    pthread_mutex_unlock(&lock);
}

bool add_dependencies_of_parses(struct dependencies *seen)
{
    push_all(&seen->files, so_far.seen.files);
    push_all(&seen->directories, so_far.seen.directories);
    push_all(&seen->names, so_far.seen.names);
    return !so_far.is_partial;
}

static void store(const char *path, uint64_t seal, const struct parse_request *request,
                  struct unit *unit, struct timespec began)
{
    struct facts facts = {.unit = unit};
    each (complaint, unit->complaints) /* the cause may pass, as a lack of memory does */
        if (starts_with(complaint->text, "cannot open file") ||
            starts_with(complaint->text, "error opening file"))
            return;
    each (probe, request->probes) {
        if ((*probe)->failed) /* its message names more of the function than the seal has */
            return;
        push(&facts.answers, without_function(**probe));
    }
    each (source, unit->sources) {
        /* A link may have been given another target during the parse. */
        const char *real = real_path((*source)->path);
        if (!real || !equal(real, (*source)->real_path))
            return;
    }
    if (make_watches(&facts.watches, dependencies_of(request, unit), began))
        store_entry(path, seal, shape_of_facts, &facts);
}

static struct unit *through_cache(const struct parse_request *request)
{
    uint64_t key = key_of(request), seal = hash_probes(hash_number(programs, key), request->probes);
    const char *path = format("%s/%016" PRIx64 ".facts", directory, key);
    const struct facts *kept = recall_entry(path, seal);
    if (kept) {
        utimensat(AT_FDCWD, path, NULL, 0); /* for remove_old_facts */
        give_answers(kept, request->probes);
        return kept->unit;
    }
    struct timespec began = file_time_now();
    struct unit *unit = load_parser()->parse(request);
    if (unit->target)
        store(path, seal, request, unit, began);
    return unit;
}

/* A parse for labels also compiles inactive branches, whose headers are not among its sources.
 * Drafts are never parsed twice. */
struct unit *parse_or_recall(const struct parse_request *request)
{
    bool is_kept = directory && request->bodies && !request->labels && !request->drafts.count &&
                   !has_hidden_inputs(request->flags);
    struct unit *unit = is_kept ? through_cache(request) : load_parser()->parse(request);
    if (unit->target)
        add_sightings(request, unit);
    return unit;
}
