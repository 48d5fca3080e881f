/* Whatever TRACE names, as a profile. */
#ifndef REPORT_READ_INPUT_H
#define REPORT_READ_INPUT_H

#include "report/read/profile.h"

/* Reports each part that it cannot read, and goes on with the others. Null if there are none. */
struct profile *read_profile(const char *path, struct reading reading);

struct input {
    const char *path;
    struct profile *profile; /* as read_profile gives it */
    bool has_errors;         /* reading it gave some, which are on stderr */
};

typedef LIST(struct input) inputs;

/* Reads runs that are to be compared. */
inputs read_profiles(strings paths, struct reading reading);

#endif
