/* What `nvgen run` and the runtime agree on for redirecting calls. Both sides use this.
 *
 * Under --auto each loaded object has a table: a file in TABLES_VARIABLE's directory, named after
 * the object's key. A process that lacks one asks the server, which is a process of `nvgen run`. */
#ifndef NVGEN_TABLE_FORMAT_H
#define NVGEN_TABLE_FORMAT_H

#include <elf.h>
#include <inttypes.h>
#include <stddef.h>
#include <sys/stat.h>

#define TABLES_VARIABLE "NVGEN_TABLES"
#define SERVER_VARIABLE "NVGEN_SERVER"
#define TABLE_NAME "%016" PRIx64

/* See guarded.c. The hash follows in hexadecimal. */
#define GUARD_MARK "\177nv"
enum { GUARD_HASH_DIGITS = 8 };

enum {
    TABLE_LEFT_OUT = 1, /* neither its calls nor calls into it are wrapped */
    TABLE_WHOLE = 2,    /* its calls to itself are wrapped too */
    TABLE_LAUNCHER = 4, /* nothing is wrapped in a process of this program */
    TABLE_CUDA = 8      /* its header is one of CUDA's */
};

/* A record's offsets, in the order of struct nvgen_parts. Those of a table have only an `about`. */
enum { PART_SITE, PART_ABOUT, PART_LIBRARY, PART_TRACED, PART_SLOT, PART_STUB, PART_EXTRAS, PARTS };

/* The start of a table. Its offsets count from where they stand, and 0 stands for none. A list is
 * texts with their terminators, and then an empty one. */
struct table_header {
    uint32_t size, flags;
    int32_t name;       /* the library's NAME */
    int32_t messages;   /* a list, for the server when the library is loaded */
    int32_t companions; /* a list of the paths of compiled wrappers, which go before the index */
    int32_t index;      /* a struct nvgen_index */
    int32_t call_sites;
    uint32_t call_site_count;
};

/* A process sends the server a stream of messages, each one of these letters and a text with its
 * terminator. The server closes the connection when it has written the tables. */
enum {
    MESSAGE_TABLE = 'T',    /* a key as TABLE_NAME spells it, and then the object's path */
    MESSAGE_WRAPPED = 'W',  /* the NAME of a library that --auto wraps calls into */
    MESSAGE_NOTE = 'N',     /* a sentence */
    MESSAGE_MATCHED = 'M',  /* the place of one of the user's rules, which matches a function */
    MESSAGE_WAITED = 'S',   /* the server's own: from when to when a process has waited for it */
    MESSAGE_UNREACHED = 'U' /* a function, a caller and a reason, with tabs between them */
};

static inline uint64_t table_key_of_bytes(uint64_t key, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        key = (key ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3ULL;
    return key;
}

/* The file's name counts, because it decides the library's NAME and whether it is left out.
 * `status` is needed only where there is no build id. */
static inline uint64_t table_key(const char *path, const void *segments, size_t segments_size,
                                 const void *build_id, size_t build_id_size,
                                 const struct stat *status)
{
    const char *name = path;
    for (; *path; path++)
        name = *path == '/' ? path + 1 : name;
    uint64_t key = table_key_of_bytes(0xCBF29CE484222325ULL, name, (size_t)(path - name));
    key = table_key_of_bytes(key, segments, segments_size);
    if (build_id_size)
        return table_key_of_bytes(key, build_id, build_id_size);
    const uint64_t stamp[] = {status->st_ino, (uint64_t)status->st_size,
                              (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    for (size_t i = 0; i < sizeof stamp / sizeof *stamp; i++)
        key = (key ^ stamp[i]) * 0x9E3779B97F4A7C15ULL, key ^= key >> 32;
    return key;
}

#endif
