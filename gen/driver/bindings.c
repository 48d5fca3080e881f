/* The MPI standard reserves the names that start with MPI_ or PMPI_, and gives each procedure one
 * name in C and in Fortran, which compilers and the mpi_f08 module only change in case and in
 * suffix. So a library that defines a procedure for Fortran, and imports the same procedure from
 * another library, passes the call on, and the call gets its range there. A binding that does the
 * work itself, as those for attributes do, imports no such name and keeps its range. */
#include "driver/bindings.h"

#include "elf/file.h"

#include <ctype.h>

struct procedure {
    const char *name; /* "barrier"; null if the symbol is not one of MPI's */
    bool is_fortran;
};

static bool cut_suffix(char *text, const char *suffix)
{
    bool has_it = ends_with(text, suffix);
    if (has_it)
        text[strlen(text) - strlen(suffix)] = '\0';
    return has_it;
}

/* Open MPI's mpi_f08 goes through its older bindings, under names such as ompi_barrier_f. */
static struct procedure procedure_of(const char *symbol)
{
    const char *start = symbol + (*symbol && strchr("Ppo", *symbol));
    if (strncasecmp(start, "mpi_", strlen("mpi_")) != 0 ||
        (*symbol == 'o' && !ends_with(symbol, "_f")))
        return (struct procedure){0};
    char *name = copy(start + strlen("mpi_"));
    bool has_lower = false, has_upper = false;
    for (char *at = name; *at; at++) {
        has_lower |= islower((unsigned char)*at) != 0;
        has_upper |= isupper((unsigned char)*at) != 0;
        *at = (char)tolower((unsigned char)*at);
    }
    while (cut_suffix(name, "_"))
        continue;
    bool has_suffix =
        cut_suffix(name, "_f08ts") || cut_suffix(name, "_f08") || cut_suffix(name, "_f");
    return (struct procedure){name, has_suffix || has_lower != has_upper};
}

struct map find_mpi_bindings(const char *library)
{
    struct elf_file *file = open_elf(library);
    struct map imported = {0}, bindings = {0};
    each_symbol (symbol, &file->dynamic_symbols)
        if (symbol.section == SHN_UNDEF && procedure_of(symbol.name).name)
            map_add(&imported, procedure_of(symbol.name).name);
    each_symbol (symbol, &file->dynamic_symbols) {
        struct procedure procedure = procedure_of(symbol.name);
        if (symbol.section != SHN_UNDEF && procedure.is_fortran &&
            map_get(&imported, procedure.name))
            map_add(&bindings, copy(symbol.name));
    }
    close_elf(file);
    return bindings;
}
