/* Asks the program's symbol tables which types it takes the typeid of. */
#ifndef KOKKOS_TYPE_SYMBOLS_H
#define KOKKOS_TYPE_SYMBOLS_H

#include <stdbool.h>

/* Whether that text is what typeid gives as the name of some type. It reads the files of the loaded
 * objects, so the caller should keep the answer. It keeps errno. */
bool is_name_of_type(const char *mangled);

#endif
