/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "core/window_option.h"
#include "driver/options.h"

enum command {
    COMMAND_GEN,
    COMMAND_BUILD,
    COMMAND_LIST,
    COMMAND_CHECK,
    COMMAND_MIGRATE,
    COMMAND_RUN,
    COMMAND_REPORT,
    COMMAND_TUNE,
    COMMAND_DIFF
};
extern const char *const command_names[];

struct options {
    enum command command;
    struct job_options job; /* the first library's, with what all of them share */
    option_sets libraries;  /* one for each side of an --and; none if no library is named */
    bool json, quiet, timeline, throttle, show, kokkos, gpu, coverage, branches, filter;
    bool group, no_group;
    bool automatic; /* --auto, or list's --used-by with no FILE */
    bool has_mode;  /* --mode was given */
    const char *baseline;
    strings binaries, ranges, ignored;
    bool keep_labels;
    const char *view, *format, *least_percent, *budget, *by, *fail_above;
    const char *window;
    strings old_traces; /* diff's, which leaves the new ones in the job's files */
    strings program;    /* run's COMMAND */
};

/* `words` follow the command's name and end in null. Ends the program on bad usage or --help. */
struct options read_options(enum command command, const char *const *words);

/* The position of `value` among the null-ended choices, or a usage error. */
int choose_value(enum command command, const char *option, const char *value,
                 const char *const *choices);

/* A number from 0 to `most`, or a usage error; -1 where the value is null. */
double read_percent(enum command command, const char *option, const char *value, double most);

/* --window's value, or a usage error. It has no label where the option was not given. */
struct window_option read_window(const struct options *options);

_Noreturn void usage_error(const char *command, const char *pattern, ...) PRINTF(2);

#endif
