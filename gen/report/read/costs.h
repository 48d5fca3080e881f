/* One cost of recording for several runs, so that their ranges can be compared. */
#ifndef REPORT_READ_COSTS_H
#define REPORT_READ_COSTS_H

#include "record/trace_format.h"

struct call_cost {
    double call_ns, inside_ns, counted_ns; /* as in trace_cost; 0 until one is measured */
};

/* The least that any process has measured, without and with a timeline, for each way in. */
struct least_costs {
    struct call_cost of[2][TRACE_WAYS];
};

/* Lowers the least costs to a process's own, and then that process's to the least. */
void share_costs(struct least_costs *least, const struct trace_header *header,
                 struct trace_costs *own);

/* Gives what a recorded call costs on the dearest way in, or 0 if no run has measured that. */
double dearest_call_ns(const struct least_costs *least);

#endif
