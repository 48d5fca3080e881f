#include "report/input.h"

#include "report/read.h"

struct profile *read_profile(const char *path, struct reading reading)
{
    struct profile *profile = NEW(struct profile);
    profile->reading = reading;
    read_trace(profile, path);
    return profile;
}
