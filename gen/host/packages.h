/* Flags from pkg-config. */
#ifndef HOST_PACKAGES_H
#define HOST_PACKAGES_H

#include "base/text.h"

struct package {
    const char *file; /* its .pc, or null */
    strings flags, library_directories;
    strings libraries; /* its own: not the system's, nor those of the packages that it requires */
};

bool package_exists(const char *name);

/* Reports a failure. */
struct package read_package(const char *name);

#endif
