#include "report/read/input.h"

#include "report/read/export.h"
#include "report/read/trace.h"

struct profile *read_profile(const char *path, struct reading reading)
{
    struct profile *profile = NEW(struct profile);
    profile->reading = reading;
    if (read_exports(profile, path))
        return profile;
    return !profile->exports.count && read_trace(profile, path) ? profile : NULL;
}
