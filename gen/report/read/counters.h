/* Which numbers in labels are counters, as in PyTorch's "aten::mul, seq = 46208, op_id = 993761".
 */
#ifndef REPORT_READ_COUNTERS_H
#define REPORT_READ_COUNTERS_H

#include "base/map.h"

/* This is empty when zeroed. */
struct label_counters {
    struct map labels, shapes, seen, latest;
    LIST(struct label_shape *) all;
    const char *example; /* the folded label with the most calls; null if none is folded */
};

/* Notes calls of a label. Those of one thread must come in the order of their time. Once
 * counters have been found, it does nothing. */
void count_label(struct label_counters *counters, const char *label, uint64_t thread,
                 uint64_t calls);

/* Decides, once all calls are counted. */
void find_counters(struct label_counters *counters);

/* Gives the label with '#' for each counter, interned; or the label itself if it has none. */
const char *without_counters(const struct label_counters *counters, const char *label);

#endif
