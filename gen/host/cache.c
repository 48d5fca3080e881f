#include "host/cache.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "base/packed.h"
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
    const char *directory = format("%s/nvgen-%u", temporary_root(), getuid());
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
    const char *directory = "";
    strings flags = portable_flags((strings){words.items + 1, words.count - 1, 0}, &directory);
    return format("%s %s %s", base_name(words.items[0]), join(flags, "\x1E"), directory);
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

const char *cache_directory(uint64_t key)
{
    const char *root = cache_root();
    return root ? absolute_path(format("%s/%016" PRIx64, root, key_of(key, find_tools()))) : NULL;
}

bool require_cache(const char *directory)
{
    if (directory && is_usable(directory))
        return true;
    return failure("cannot write the cache: %s; name another place in NVGEN_CACHE",
                   directory ? format("'%s': %s", directory, strerror(errno))
                             : "there is no private directory");
}

bool lock_cache(const char *directory)
{
    bool is_taken =
        directory && make_directories(directory) && take_lock(path_from(directory, "lock"));
    forget_file_states();
    return is_taken;
}

uint64_t stamp_of_nvgen(void)
{
    struct stat status = {0};
    stat(own_program(), &status);
    return hash_number(hash_number((uint64_t)status.st_size, (uint64_t)status.st_mtim.tv_sec),
                       (uint64_t)status.st_mtim.tv_nsec);
}

void store_entry(const char *path, uint64_t seal, const struct shape *shape, const void *entry)
{
    replace_file(path, pack(shape, entry, hash_number(seal, stamp_of_nvgen())));
}

void *recall_entry(const char *path, uint64_t seal)
{
    buffer bytes;
    struct watches *entry =
        read_file(path, &bytes) ? unpack(bytes, hash_number(seal, stamp_of_nvgen())) : NULL;
    return entry && are_unchanged(entry) ? entry : NULL;
}

static const char record_name[] = "record";
static struct timespec start_of_work;

void note_start_of_work(void)
{
    clock_gettime(CLOCK_REALTIME, &start_of_work);
}

void store_record(const char *directory, const struct shape *shape, void *record,
                  struct dependencies seen)
{
    seen.files = concatenated(seen.files, find_tools());
    if (make_watches(record, seen, start_of_work))
        store_entry(path_from(directory, record_name), 0, shape, record);
    else
        remove(path_from(directory, record_name));
}

void *recall_record(const char *directory)
{
    return directory ? recall_entry(path_from(directory, record_name), 0) : NULL;
}
