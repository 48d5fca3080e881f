/* Which bodies are worth a guard, by the loops that lie around a function and those inside it. */
#ifndef PLAN_FREQUENCY_H
#define PLAN_FREQUENCY_H

#include "plan/site.h"

struct call_graph *weigh_calls(const struct unit *unit);

/* Why a body that nobody has named gets no guard, or null. A library's internals need clearer
 * evidence than its interface. */
const struct reason *omission_of(const struct call_graph *graph, const struct body *body,
                                 bool is_internal);

/* The bodies of its own name that a body may hand its call to, if it does nothing else. */
strings forwards_to(const struct call_graph *graph, const struct body *body);

#endif
