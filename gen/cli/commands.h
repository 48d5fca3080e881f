/* The commands. Each returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

int command_gen(const struct options *options); /* and build */
int command_list(const struct options *options);
int command_check(const struct options *options);
int command_migrate(const struct options *options);
int command_run(const struct options *options);
int command_report(const struct options *options);
int command_tune(const struct options *options);
int command_diff(const struct options *options);

#endif
