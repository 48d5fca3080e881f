/* The table of one loaded object under --auto, as runtime/loader/table_format.h describes it. */
#ifndef EMIT_TABLE_H
#define EMIT_TABLE_H

#include "loader/call_sites.h"
#include "plan/site.h"

struct table {
    uint32_t flags;
    const char *name;
    strings messages, companions;
    const struct plan *plan; /* by the library's symbols; null if calls into it get no range */
    struct nvgen_call_sites call_sites;
};

buffer emit_table(const struct table *table);

#endif
