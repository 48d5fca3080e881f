/* Notices a library of another ABI than the one that the wrappers' header describes. */
#ifndef NVGEN_ABI_H
#define NVGEN_ABI_H

#include "loader/object.h"

/* Whether the object has one of the sonames that the header goes with. */
bool nvgen_has_own_abi(const struct nvgen_library *library, const struct nvgen_object *object);

/* The soname that the header goes with, if that one begins like it and is another; or null. */
const char *nvgen_expected_instead_of(const struct nvgen_library *library, const char *soname);

/* Says once that the library at that path is such a one. */
void nvgen_warn_of_abi(struct nvgen_library *library, const char *path, const char *soname);

/* Whether a library of another ABI defines the symbol, be it behind another definition: that may be
 * a tool's, which passes the call on. Says so. */
bool nvgen_has_other_abi(struct nvgen_library *library, const char *symbol);

#endif
