/* Reads the traces that a user has named, and ends the program if one cannot be read. */
#ifndef CLI_REQUIRE_TRACE_H
#define CLI_REQUIRE_TRACE_H

#include "report/read/input.h"

struct profile *require_profile(const char *path, struct reading reading);
inputs require_profiles(strings paths, struct reading reading);

#endif
