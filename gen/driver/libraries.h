/* Splits a command line into its libraries: the FILEs, and each rules file that names a header. */
#ifndef DRIVER_LIBRARIES_H
#define DRIVER_LIBRARIES_H

#include "driver/unresolved.h"

/* Reads the rules. Adds the libraries to `list`, or is false after a mistake. */
bool split_libraries(const struct unresolved *given, unresolved_list *list);

/* A file that several name becomes one. Rules by label alone, as `nvgen tune` writes them, name
 * their library, and so go to all. */
void share_rules(unresolved_list sets);

/* Those of a --rules. Reports each mistake, and then is null. */
struct rules *read_named_rules(const char *name);

/* The names that --rules takes in place of a file. */
strings shipped_rules(void);

#endif
