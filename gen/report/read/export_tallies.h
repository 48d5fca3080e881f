/* Adds up an export's GPU work and CUDA calls, for each range, each device and the run. */
#ifndef REPORT_READ_EXPORT_TALLIES_H
#define REPORT_READ_EXPORT_TALLIES_H

#include "report/read/export_events.h"

/* It is empty when zeroed. */
struct tallies {
    struct map entries, is_communication;
    uint64_t events;
};

/* An operation or a call is charged to each range around it, and after that once to the run. A
 * label that is open several times counts it once. What a part gets, the whole gets too. */
void charge_range(struct tallies *tallies, struct node *node, const struct export_event *event,
                  bool is_own);
void charge_run(struct tallies *tallies, struct profile *part, const struct export_event *event,
                bool is_outside);

/* A device's operations must come in the order of their starts. */
void occupy_device(struct tallies *tallies, struct profile *part, const struct export_event *event);

/* Sorts the lists of the profile and its parts, and gives the kernels their short names. */
void finish_tallies(struct profile *profile);

#endif
