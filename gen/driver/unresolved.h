/* One library on its way from the options to a request. Only the steps of resolving change it. */
#ifndef DRIVER_UNRESOLVED_H
#define DRIVER_UNRESOLVED_H

#include "driver/options.h"

struct unresolved {
    struct job_options options; /* a copy, which rules files and packages add to */
    size_t origin;
    rules_files rules;
    struct settings file_settings;
    bool takes_file_lines;   /* of rules that name no header */
    strings package_choices; /* of a rules file's pkg=: see choose_package */
    bool needs_package;      /* that file names no library */
    bool is_for_run;         /* its output is kept in the cache, and serves any working directory */
    bool in_conda;           /* see runs_in_conda */
    strings linked;          /* the libraries that the command loads */
    bool is_found, is_indirect; /* these three are as in driver/request.h */
    const struct symbol_table *imports;
};

typedef LIST(struct unresolved) unresolved_list;

#endif
