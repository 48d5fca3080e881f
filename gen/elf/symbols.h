/* The symbols of objects, archives, shared libraries and programs. */
#ifndef ELF_SYMBOLS_H
#define ELF_SYMBOLS_H

#include "base/map.h"
#include "elf/file.h"

struct definition {
    LIST(struct elf_version) versions;
    bool linkable; /* false if only old versions are left */
};

/* Any symbol that a file defines for others. */
struct export
{
    const char *name, *file;
    enum { EXPORT_FUNCTION, EXPORT_DATA, EXPORT_THREAD_LOCAL, EXPORT_UNTYPED } sort;
    /* Aliases have these three in common. */
    unsigned object, section;
    uint64_t address;
    const char *version; /* null if it has none */
    bool is_weak, is_hidden, is_shared, is_old_version;
};

struct symbol_table {
    const struct map *only; /* a set: if it is given, no other symbol is read */
    LIST(struct export) exports;
    struct map in_tables; /* a set: what a linked file's data points to, as virtual tables do */
    struct map in_virtual_tables; /* those of them that an exported virtual table holds */
    unsigned objects;
    const char *target;   /* of the first: "x86_64-linux", "aarch64-linux", or null for any other */
    struct map defined;   /* to struct definition */
    struct map adjustors; /* a virtual function's symbol to the strings of its thunks */
    struct map used;      /* a set */
    strings version_names;
    strings files;
    const char *lto_file;    /* one that holds the compiler's intermediate code */
    const char *opaque_file; /* one whose references could not be read */
    bool has_shared, has_cxx;
};

/* Reports what it cannot read. A linker script, as libm.so is, leads to the files that it names. */
void read_symbols(struct symbol_table *table, const char *path, strings library_directories);

#endif
