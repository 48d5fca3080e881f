/* Sends an object's calls through stubs, after the loader has bound them. All of this needs
 * nvgen_hold_objects. */
#ifndef NVGEN_REDIRECT_H
#define NVGEN_REDIRECT_H

#include "loader/stubs.h"

/* Doing it again changes nothing, unless the object was loaded again or there are new wrappers. */
void nvgen_redirect_calls(struct nvgen_loaded *user);

/* After new objects have come: guesses again for the lazy slots that had no provider. */
void nvgen_guess_again(void);

/* For a lazy slot that the loader has bound: takes the lazy stub out of it, and gives the
 * function's redirect, or null. The first is for a guess that was right. It needs no hold, nor does
 * the test. */
bool nvgen_is_as_guessed(const struct nvgen_redirect *lazy);
struct nvgen_redirect *nvgen_settle_as_guessed(struct nvgen_redirect *lazy);
struct nvgen_redirect *nvgen_settle(struct nvgen_redirect *lazy);

/* The next lazy slot after that one, or with null the first, that the loader has bound otherwise
 * than was guessed, and that has had no call since. Needs no hold. */
struct nvgen_redirect *nvgen_next_wrong_guess(const struct nvgen_redirect *previous);

/* The redirect for a function that the user holds by its address alone, or null. */
struct nvgen_redirect *nvgen_redirect_by_address(struct nvgen_loaded *user, nvgen_fn function);

#endif
