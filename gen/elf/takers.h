/* Whose addresses link mode would split. The linker's --wrap redirects every undefined reference to
 * a function, also one that takes its address. A caller then holds the wrapper's address while the
 * library holds the function's, and a library that compares the two takes another path. */
#ifndef ELF_TAKERS_H
#define ELF_TAKERS_H

#include "elf/symbols.h"

/* Sets of symbols whose addresses are taken. */
struct takers {
    struct map library_code, library_data; /* these get the function's own address */
    struct map callers;                    /* these get the wrapper's */
    bool knows_callers;                    /* false if there may be others */
};

/* Null if no library is named. `users` are the files of --used-by, or null. */
const struct takers *find_takers(const struct symbol_table *library,
                                 const struct symbol_table *users);

#endif
