/* The wrappers of the libraries that `nvgen run` names, built in the cache or found there. */
#ifndef DRIVER_WRAPPERS_H
#define DRIVER_WRAPPERS_H

#include "driver/options.h"
#include "host/watches.h"

/* What a run needs to know of one library's wrappers. */
struct wrappers {
    const char *name, *directory;
    const char *mismatch; /* see struct abi */
    strings labels;
    strings wrapped, skipped; /* symbols */
    size_t missed, yielded;   /* functions: see struct plan and struct job */
    bool uses_cuda;
};

typedef LIST(struct wrappers) wrappers_list;

/* This is kept beside them, so that a cached run parses nothing. */
struct wrappers_record {
    struct watches watches;
    wrappers_list libraries;
};

/* Null after an error. */
const wrappers_list *find_or_build_wrappers(option_sets given, strings command);

/* The same for --auto, where a library can go by its symbols. So rules that cannot be used are
 * dropped, with a sentence in `notes`. */
const wrappers_list *find_or_build_usable(option_sets given, strings command, strings *notes);

#endif
