/* What a library's exports are called, where no header says. */
#ifndef ELF_NAMES_H
#define ELF_NAMES_H

#include "elf/source_name.h"
#include "elf/symbols.h"
#include "parse/unit.h"

struct named_export {
    const struct export *export;
    struct source_name source;
    const struct scope *scope;
    const char *name, *qualified_name;
    bool is_borrowed; /* a copy of another library's inline function or template */
    bool is_in_qt_class;
};

typedef LIST(struct named_export) named_exports;

/* One for each symbol, less the adjustors, and with the shortest symbols first. */
named_exports name_exports(const struct symbol_table *table, const char *library_name);

/* "fftw3" for a file whose soname is libfftw3.so.3. With no soname, the file's name counts. */
const char *library_name_of(const char *path);

#endif
