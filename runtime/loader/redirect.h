/* Sends an object's calls through stubs, after the loader has bound them. All of this needs
 * nvgen_hold_objects. */
#ifndef NVGEN_REDIRECT_H
#define NVGEN_REDIRECT_H

#include "loader/stubs.h"

/* Doing it again changes nothing, unless the object was loaded again or there are new wrappers. */
void nvgen_redirect_calls(struct nvgen_loaded *user);

/* The redirect that a lazy slot's call counts under, or null. Once the loader has bound the slot,
 * this also takes the lazy stub out of it. `*is_guess` says that the loader may yet choose another.
 */
struct nvgen_redirect *nvgen_redirect_behind(struct nvgen_redirect *lazy, bool *is_guess);

/* Reports the first calls that went to another provider than they were counted under. */
void nvgen_check_guesses(void);

/* The redirect for a function that the user holds by its address alone, or null. */
struct nvgen_redirect *nvgen_redirect_by_address(struct nvgen_loaded *user, nvgen_fn function);

#endif
