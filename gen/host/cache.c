#include "host/cache.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/shape.h"
#include "host/compiler.h"
#include "host/home.h"
#include "host/lock.h"
#include "host/nvcc.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_usable(const char *directory)
{
    return make_directories(directory) && access(directory, W_OK) == 0;
}

/* What is in it gets loaded into programs, so in /tmp it must be the user's alone. */
static const char *private_directory(void)
{
    const char *directory =
        format("%s/nvgen-%u", variable("TMPDIR") ? variable("TMPDIR") : "/tmp", getuid());
    struct stat status;
    mkdir(directory, 0700);
    if (lstat(directory, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != getuid() ||
        (status.st_mode & 0077))
        return NULL;
    return directory;
}

static const char *cache_root(void)
{
    const char *root = variable("NVGEN_CACHE");
    if (root)
        return root;
    if (variable("XDG_CACHE_HOME"))
        root = path_from(variable("XDG_CACHE_HOME"), "nvgen");
    else if (variable("HOME"))
        root = path_from(variable("HOME"), ".cache/nvgen");
    return root && !strpbrk(root, ":;") && is_usable(root) ? root : private_directory();
}

static const char *link_in(const char *root, const char *directory)
{
    if (!root)
        return NULL;
    /* A hidden name, since a shell's pattern for the cache's directories would lead through it. */
    const char *link =
        absolute_path(format("%s/.%016" PRIx64, root, hash_bytes(directory, strlen(directory))));
    if (strpbrk(link, " \t\n\"#$%&'()*:;<=>?[\\`{|") || !make_directories(root) ||
        (symlink(directory, link) != 0 && errno != EEXIST))
        return NULL;
    return equal(link_target(link), directory) ? link : NULL;
}

const char *plain_link_to(const char *directory)
{
    const char *link = link_in(cache_root(), directory);
    return link ? link : link_in(private_directory(), directory);
}

/* The file that a word of a command runs. A compiler cache goes on to the next of that name. */
static void add_tool(strings *tools, const char *word)
{
    strings passers = STRINGS("ccache", "sccache", "distcc", "icecc");
    strings directories = strchr(word, '/') ? STRINGS(".") : directories_in_variable("PATH");
    each (directory, directories) {
        const char *path = path_from(*directory, word);
        if (*word == '-' || !is_executable(path))
            continue;
        push(tools, real_path(path));
        if (!contains(passers, base_name(real_path(path))))
            return;
    }
}

/* All that PATH decides. mpicc and the like run the gcc there. */
static strings find_tools(void)
{
    strings words = STRINGS("gcc", variable("PKG_CONFIG") ? variable("PKG_CONFIG") : "pkg-config");
    push_all(&words, compiler_command(false));
    push_all(&words, compiler_command(true));
    if (cuda_directory("bin"))
        push(&words, path_from(cuda_directory("bin"), "nvcc"));
    strings tools = {0};
    each (word, words)
        add_tool(&tools, *word);
    return tools;
}

static const char *describe_compiler(bool cxx)
{
    strings words = compiler_command(cxx);
    return format("%s %s", base_name(words.items[0]),
                  describe_flags((strings){words.items + 1, words.count - 1, 0}));
}

static uint64_t key_of(uint64_t given, strings tools)
{
    strings texts =
        STRINGS("CUDAHOSTCXX", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "PKG_CONFIG_SYSROOT_DIR");
    strings paths =
        STRINGS("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH",
                "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "CONDA_PREFIX");
    const char *cuda = cuda_directory(".");
    strings parts = STRINGS(own_program(), describe_compiler(false), describe_compiler(true),
                            cuda ? real_path(cuda) : "");
    each (name, texts)
        push(&parts, variable(*name) ? variable(*name) : "");
    each (name, paths) {
        strings directories = directories_in_variable(*name);
        push(&parts, variable(*name) ? *name : "");
        each (directory, directories)
            if (real_path(*directory))
                push(&parts, real_path(*directory));
    }
    push_all(&parts, tools);
    return hash_text(given, join(parts, "\x1F"));
}

static json_t *read_record(const char *directory)
{
    return json_load_file(path_from(directory, "record.json"), 0, NULL);
}

struct cache cache_open(uint64_t key)
{
    const char *root = cache_root();
    if (!root)
        return (struct cache){.failure = "there is no private directory"};
    strings tools = find_tools();
    const char *directory = absolute_path(format("%s/%016" PRIx64, root, key_of(key, tools)));
    return (struct cache){directory, .tools = tools, .record = read_record(directory)};
}

struct cache cache_inside(struct cache outer, const char *name)
{
    const char *directory = path_from(outer.directory, name);
    struct cache cache = {directory, .tools = outer.tools, .record = read_record(directory)};
    clock_gettime(CLOCK_REALTIME, &cache.opened);
    return cache;
}

void cache_lock(struct cache *cache)
{
    if (!cache->directory)
        return;
    const char *path = path_from(cache->directory, "lock");
    if (!make_directories(cache->directory) || !take_lock(path)) {
        *cache = (struct cache){.failure = format("'%s': %s", cache->directory, strerror(errno))};
        return;
    }
    clock_gettime(CLOCK_REALTIME, &cache->opened);
    cache->record = read_record(cache->directory);
}

static const char *stamp_of(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        *status = (struct stat){0};
    return format("%ju %jd %jd.%ld %jd.%ld", (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                  (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                  (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

/* For where only the stamp has changed. A directory holds the names that an #include could find.
 * Empty for a file that is too large to be worth it. */
static const char *digest_of(const char *path, const struct stat *status)
{
    enum { LARGEST_DIGESTED = 4 << 20 };
    buffer contents = {0};
    strings names = S_ISDIR(status->st_mode) ? list_directory(path) : (strings){0};
    each (name, names) {
        const char *entry = path_from(path, *name);
        if (may_be_included(entry) || (!strchr(*name, '.') && is_directory(entry)))
            appendf(&contents, "%s/", *name);
    }
    if (!S_ISDIR(status->st_mode) &&
        (status->st_size > LARGEST_DIGESTED || !read_file(path, &contents)))
        return "";
    return format("%" PRIx64, hash_bytes(text_of(contents), contents.count));
}

static bool is_unchanged(const char *path, const json_t *earlier)
{
    struct stat status;
    const char *stamp = json_string_value(json_array_get(earlier, 0));
    const char *digest = json_string_value(json_array_get(earlier, 1));
    return stamp && digest &&
           (equal(stamp, stamp_of(path, &status)) ||
            (*digest && equal(digest, digest_of(path, &status))));
}

/* A path that is not UTF-8 does not survive JSON. It is then missing, and the entry is never used.
 */
json_t *cache_load(struct cache cache)
{
    json_t *files = json_object_get(cache.record, "files"), *earlier;
    const char *path;
    json_object_foreach (files, path, earlier)
        if (!is_unchanged(path, earlier))
            return NULL;
    return files ? cache.record : NULL;
}

/* Not by way of the current directory, which may be gone when another run asks. */
static const char *lasting_path(const char *path)
{
    const char *directory = absolute_path(".");
    if (is_under(path, directory))
        path = path_below(path, directory);
    for (path = path_from(".", path); starts_with(path, "../"); path += strspn(path + 2, "/") + 2)
        directory = directory_of(directory);
    return path_from(directory, path);
}

/* False if one has changed since that time. */
static bool add_files(json_t *files, const json_t *earlier, strings paths,
                      const struct timespec *since)
{
    each (path, paths) {
        const char *key = as_utf8(lasting_path(*path));
        if (json_object_get(files, key))
            continue;
        struct stat status;
        json_t *entry = put_array(files, key);
        const char *stamp = stamp_of(*path, &status);
        json_t *old = json_object_get(earlier, key);
        add_text(entry, stamp);
        if (json_equal(json_array_get(old, 0), json_array_get(entry, 0)))
            json_array_append(entry, json_array_get(old, 1));
        else
            add_text(entry, digest_of(*path, &status));
        if (since && S_ISREG(status.st_mode) &&
            (status.st_ctim.tv_sec != since->tv_sec ? status.st_ctim.tv_sec > since->tv_sec
                                                    : status.st_ctim.tv_nsec > since->tv_nsec))
            return false;
    }
    return true;
}

void cache_store(struct cache cache, json_t *record, strings inputs, strings outputs)
{
    if (!cache.directory)
        return;
    json_t *files = json_object(), *earlier = json_object_get(cache.record, "files");
    json_object_set_new(record, "files", files);
    const char *path = path_from(cache.directory, "record.json"),
               *fresh = format("%s.%d", path, getpid());
    /* The key may name the file that a link leads to today. */
    strings targets = {0};
    each (input, inputs)
        if (real_path(*input))
            push(&targets, real_path(*input));
    /* An input that was saved during the run may have been read before that. */
    if (add_files(files, earlier, outputs, NULL) &&
        add_files(files, earlier, inputs, &cache.opened) &&
        add_files(files, earlier, targets, &cache.opened) &&
        add_files(files, earlier, cache.tools, &cache.opened) &&
        json_dump_file(record, fresh, JSON_COMPACT) == 0)
        rename(fresh, path);
    else
        remove(path);
}
