/* The text that an overlay puts into bodies. */
#ifndef EMIT_GUARDS_H
#define EMIT_GUARDS_H

#include "base/edits.h"
#include "base/map.h"
#include "plan/plan.h"

struct guarded_file {
    buffer text; /* as it was parsed */
    edits edits;
    struct guard_dialect *dialect;
    bool has_expressions, has_constexpr, calls_setjmp;
};

/* Guards that are not those of nvgen_guard.h, but have the same macros under the library's name. */
struct guard_dialect {
    const char *library;
    const char *(*site)(const char *label, const struct settings *settings,
                        const struct expressions *expressions);
    const char *(*rename)(const char *library, const char *code);
};

/* From real paths to their struct guarded_file. The dialect may be null. */
struct map emit_guards(const struct plan *plan, struct guard_dialect *dialect);

#endif
