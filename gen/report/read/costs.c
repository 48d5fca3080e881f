/* Each process measures what a recorded call costs, and a busy moment makes that too high. Too much
 * then comes off its ranges. A range with millions of calls inside it would seem faster than it is,
 * which hides a regression in a new run and feigns one against an old run. A busy moment only adds
 * time, so the least measurement is the nearest to the truth, and what is left of its error is the
 * same on both sides. */
#include "report/read/costs.h"

#include <stddef.h>
#include <sys/param.h>

static void share_cost(double *least_ns, uint32_t *parts, double part_ns)
{
    if (!*parts)
        return;
    double ns = *parts * part_ns;
    if (*least_ns == 0 || ns <= *least_ns)
        *least_ns = ns;
    else
        *parts = (uint32_t)(*least_ns / part_ns + 0.5);
}

void share_costs(struct least_costs *least, const struct trace_header *header,
                 struct trace_costs *own)
{
    double part_ns = (double)header->tick_length / TRACE_NANOSECOND / TRACE_COST_PARTS;
    for (size_t way = 0; way < TRACE_WAYS; way++) {
        struct call_cost *cost = &least->of[!!(header->flags & TRACE_HAS_TIMELINE)][way];
        share_cost(&cost->call_ns, &own->of[way].call, part_ns);
        share_cost(&cost->inside_ns, &own->of[way].inside, part_ns);
        share_cost(&cost->counted_ns, &own->of[way].counted, part_ns);
    }
}

double dearest_call_ns(const struct least_costs *least)
{
    double ns = 0;
    for (size_t way = 0; way < TRACE_WAYS; way++)
        ns = MAX(ns, MAX(least->of[0][way].call_ns, least->of[1][way].call_ns));
    return ns;
}
