/* Splits a command line into its libraries: the FILEs, and each rules file that names a header. */
#ifndef CLI_LIBRARIES_H
#define CLI_LIBRARIES_H

#include "cli/options.h"

typedef LIST(struct options) option_sets;

/* Reads the rules. Ends the program on a mistake in them. */
option_sets split_libraries(const struct options *options);

/* The names that --rules takes in place of a file. */
strings shipped_rules(void);

#endif
