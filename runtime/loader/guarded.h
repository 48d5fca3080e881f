/* Tells which of a loaded library's functions have a guard, and so need no other range. */
#ifndef NVGEN_GUARDED_H
#define NVGEN_GUARDED_H

#include "loader/loaded.h"

/* Needs nvgen_hold_objects. */
bool nvgen_is_guarded(struct nvgen_loaded *library, const struct nvgen_about *about,
                      struct nvgen_name symbol);

#endif
