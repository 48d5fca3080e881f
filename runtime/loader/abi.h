/* Notices a library of another ABI than the one that the wrappers' header describes. */
#ifndef NVGEN_ABI_H
#define NVGEN_ABI_H

#include "loader/object.h"

/* Whether the object has one of the sonames that the header goes with. */
bool nvgen_has_own_abi(const struct nvgen_library *library, const struct nvgen_object *object);

/* Whether a library of another ABI defines the symbol, be it behind another definition: that may be
 * a tool's, which passes the call on. Says so once. */
bool nvgen_has_other_abi(struct nvgen_library *library, const char *symbol);

#endif
