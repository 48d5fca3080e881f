/* Which of a selected function's symbols the mode can wrap. */
#ifndef PLAN_REACH_H
#define PLAN_REACH_H

#include "plan/site.h"

/* Gives the site its entries, or its reason. True if the mode is to blame, and not the user's own
 * narrowing with --library or --used-by. */
bool reach_site(const struct plan *plan, struct site *site);

/* Why no wrapper's frame may stand under the function, or null. A mark needs none. */
const char *frame_obstacle(const struct function *function);

/* Why the thunk cannot hand the arguments to the expressions, or null. */
const char *replay_obstacle(const struct function *function);

#endif
