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
        fatal("no directory for the wrappers' cache; name one in NVGEN_CACHE");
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
    const char *directory =
        absolute_path(format("%s/%016" PRIx64, cache_root(), key_of(arguments)));
    int lock = make_directories(directory)
                   ? open(path_from(directory, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                   : -1;
    if (lock < 0)
        fatal("cannot write the cache '%s': %s; name another place in NVGEN_CACHE", directory,
              strerror(errno));
    flock(lock, LOCK_EX); /* where there are no locks, atomic renames still keep the files whole */
    return (struct cache){directory, lock};
}

void cache_close(struct cache cache)
{
    close(cache.lock);
}

static const char *stamp_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return "missing";
    return format("%jd %jd.%ld %jd.%ld", (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                  status.st_mtim.tv_nsec, (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/* A path that is not UTF-8 does not survive JSON. It is then missing, and the entry is never used.
 */
json_t *cache_load(struct cache cache)
{
    json_t *record = json_load_file(path_from(cache.directory, "record.json"), 0, NULL);
    json_t *inputs = json_object_get(record, "inputs"), *stamp;
    const char *path;
    json_object_foreach (inputs, path, stamp)
        if (!json_is_string(stamp) || !equal(json_string_value(stamp), stamp_of(path)))
            return NULL;
    return inputs ? record : NULL;
}

void cache_store(struct cache cache, json_t *record, strings inputs)
{
    json_t *stamps = json_object();
    each (path, inputs)
        put_text(stamps, as_utf8(absolute_path(*path)), stamp_of(*path));
    json_object_set_new(record, "inputs", stamps);
    const char *path = path_from(cache.directory, "record.json"),
               *fresh = format("%s.%d", path, getpid());
    if (json_dump_file(record, fresh, 0) == 0)
        rename(fresh, path);
}
