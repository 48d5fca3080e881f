/* The text that an overlay puts into bodies. */
#ifndef EMIT_GUARDS_H
#define EMIT_GUARDS_H

#include "base/edits.h"
#include "base/map.h"
#include "plan/plan.h"

struct guarded_file {
    buffer text; /* as it was parsed */
    edits edits;
    bool has_expressions, has_constexpr, calls_setjmp;
};

/* From real paths to their struct guarded_file. */
struct map emit_guards(const struct plan *plan);

#endif
