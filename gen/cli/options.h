/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "plan/plan.h"

enum command {
    COMMAND_GEN,
    COMMAND_BUILD,
    COMMAND_LIST,
    COMMAND_CHECK,
    COMMAND_RUN,
    COMMAND_REPORT
};
extern const char *const command_names[];

struct options {
    enum command command;
    enum mode mode;
    enum language language;
    bool all, json, quiet, timeline, coverage;
    bool only_labels; /* check's second pass */
    const char *baseline;
    strings binaries, root_files, build_flags;
    const char *output, *name, *domain, *prefix, *database, *runtime, *depfile_target;
    const char *view, *format, *least_percent;
    strings files, roots, packages, users;
    strings library_names, library_files, library_directories;
    strings rules_names;
    rules_files rules; /* these three come from split_libraries */
    struct settings file_settings;
    bool takes_file_lines; /* of rules that name no header */
    strings flags;         /* the compiler's */
    strings program;       /* run's COMMAND */
    strings arguments;     /* those that decide the wrappers, as given */
};

/* `words` follow the command's name and end in null. Ends the program on bad usage or --help. */
struct options read_options(enum command command, const char *const *words);

/* The position of `value` among the null-ended choices, or a usage error. */
int choose_value(enum command command, const char *option, const char *value,
                 const char *const *choices);

_Noreturn void usage_error(const char *command, const char *pattern, ...) PRINTF(2);

#endif
