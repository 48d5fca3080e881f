/* Decides which calls between loaded objects get a range. All of this needs nvgen_hold_objects. */
#ifndef NVGEN_CHOOSE_H
#define NVGEN_CHOOSE_H

#include "loader/loaded.h"

/* One object's use of a function by its name. */
struct nvgen_reference {
    struct nvgen_loaded *user;
    struct nvgen_name name;
    uint32_t symbol; /* among the user's; 0 if the user has only the function's address */
    bool is_data;    /* the address is stored in the user's data, as in a virtual table */
};

/* False where no provider at all could give the reference a range. It takes little time. */
bool nvgen_may_choose(const struct nvgen_reference *reference);

/* The record for the calls that go to that object, or null if they are to be left alone. It may be
 * one with NVGEN_IS_SKIPPED. */
const int32_t *nvgen_choose(const struct nvgen_reference *reference, struct nvgen_loaded *provider);

/* The provider's symbol that the reference means, or 0. */
uint32_t nvgen_definition_in(const struct nvgen_loaded *provider,
                             const struct nvgen_reference *reference);

/* What can be told of a reference that the loader has yet to bind. */
struct nvgen_prospect {
    struct nvgen_loaded *provider; /* the likeliest; null if nothing defines it yet */
    bool has_rivals;               /* the loader may choose another */
    bool is_wanted;                /* one of them has a record for it */
};

struct nvgen_prospect nvgen_prospect_of(const struct nvgen_reference *reference);

/* The record that the user's own wrappers have for that name, or null. */
const int32_t *nvgen_named_record(struct nvgen_name name);

#endif
