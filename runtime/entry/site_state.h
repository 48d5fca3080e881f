/* What binding has found out about a wrapper's site. */
#ifndef NVGEN_SITE_STATE_H
#define NVGEN_SITE_STATE_H

#include "core/counting.h"

/* A site's `state`. THUNK_ONLY: the thunk has nothing to do but the push and the pop. HANDED: the
 * typed wrapper calls another function of that name, unless the thunk tells it this one. FLEETING:
 * the real function may be unloaded unnoticed, so each call looks for it. COUNTED: the recorder
 * throttles it, so the thunk first looks for a pass. */
enum { BOUND = 1, ON = 2, TYPED = 4, HANDED = 8, DESCRIBED = 16, THUNK_ONLY = 32, FLEETING = 64 };
enum { COUNTED = SITE_IS_COUNTED };

/* Its `wanted`, which unlike its state is never cleared: calls under way read it. Only a call
 * that wants its range alone may be counted without its expressions. */
enum { WANTS_RANGE = 1, WANTS_SPAN = 2, WANTS_ENDS = 4, WANTS_CONDITION = 8 };

#endif
