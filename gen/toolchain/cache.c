#include "toolchain/cache.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "toolchain/home.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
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

static uint64_t key_of(strings arguments)
{
    static const char *const variables[] = {"CC",
                                            "CXX",
                                            "PATH",
                                            "CPATH",
                                            "C_INCLUDE_PATH",
                                            "CPLUS_INCLUDE_PATH",
                                            "LIBRARY_PATH",
                                            "LD_LIBRARY_PATH",
                                            "CUDACXX",
                                            "CUDAHOSTCXX",
                                            "NVCC_PREPEND_FLAGS",
                                            "NVCC_APPEND_FLAGS",
                                            "CUDA_HOME",
                                            "CUDA_PATH",
                                            "PKG_CONFIG",
                                            "PKG_CONFIG_PATH",
                                            "PKG_CONFIG_LIBDIR"};
    strings parts = STRINGS(own_program(), absolute_path("."));
    for (size_t i = 0; i < COUNT(variables); i++)
        push(&parts, variable(variables[i]) ? variable(variables[i]) : "");
    push_all(&parts, arguments);
    const char *key = join(parts, "\x1F");
    return hash_bytes(key, strlen(key));
}

struct cache cache_open(strings arguments)
{
    const char *root = cache_root();
    if (!root)
        return (struct cache){.failure = "there is no private directory"};
    const char *directory = absolute_path(format("%s/%016" PRIx64, root, key_of(arguments)));
    struct cache cache = {.directory = directory};
    cache.lock = make_directories(directory)
                     ? open(path_from(directory, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                     : -1;
    if (cache.lock < 0)
        return (struct cache){.failure = format("'%s': %s", directory, strerror(errno))};
    flock(cache.lock,
          LOCK_EX); /* where there are no locks, atomic renames still keep the files whole */
    clock_gettime(CLOCK_REALTIME, &cache.opened);
    cache.record = json_load_file(path_from(directory, "record.json"), 0, NULL);
    return cache;
}

void cache_close(struct cache cache)
{
    if (cache.directory)
        close(cache.lock);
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

/* False if one has changed since that time. */
static bool add_files(json_t *files, const json_t *earlier, strings paths,
                      const struct timespec *since)
{
    each (path, paths) {
        const char *key = as_utf8(absolute_path(*path));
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
    /* An input that was saved during the run may have been read before that. */
    if (add_files(files, earlier, outputs, NULL) &&
        add_files(files, earlier, inputs, &cache.opened) &&
        json_dump_file(record, fresh, JSON_COMPACT) == 0)
        rename(fresh, path);
    else
        remove(path);
}
