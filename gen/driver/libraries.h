/* Splits a command line into its libraries: the FILEs, and each rules file that names a header. */
#ifndef DRIVER_LIBRARIES_H
#define DRIVER_LIBRARIES_H

#include "driver/options.h"

/* Reads the rules. Ends the program on a mistake in them. */
option_sets split_libraries(const struct job_options *options);

/* A file that several name becomes one. Rules by label alone, as `nvgen tune` writes them, name
 * their library, and so go to all. */
void share_rules(option_sets sets);

/* Those of a --rules. Reports each mistake. */
struct rules *read_named_rules(const char *name);

/* The names that --rules takes in place of a file. */
strings shipped_rules(void);

#endif
