/* Whatever TRACE names, as a profile. */
#ifndef REPORT_READ_INPUT_H
#define REPORT_READ_INPUT_H

#include "report/read/profile.h"

/* Reports each part that it cannot read, and goes on with the others. Null if there are none. */
struct profile *read_profile(const char *path, struct reading reading);

#endif
