/* Which bodies are worth a guard, by the loops that lie around a function and those inside it. */
#ifndef PLAN_FREQUENCY_H
#define PLAN_FREQUENCY_H

#include "plan/site.h"

struct call_graph *weigh_calls(const struct unit *unit);

/* A library's internals need clearer evidence than its interface. */
enum omission omission_of(const struct call_graph *graph, const struct body *body,
                          bool is_internal);
const char *explain_omission(const struct call_graph *graph, const struct body *body,
                             enum omission omission);

/* The bodies of its own name that a body may hand its call to, if it does nothing else. */
strings forwards_to(const struct call_graph *graph, const struct body *body);

#endif
