/* What gets a range and what does not, for programs and for people. */
#ifndef EMIT_MANIFEST_H
#define EMIT_MANIFEST_H

#include "base/json.h"
#include "plan/plan.h"

enum { MANIFEST_FORMAT = 1 };

json_t *make_manifest(const struct plan *plan);
buffer emit_manifest(const struct plan *plan);

/* Also names the files under the roots that nothing included. */
buffer emit_listing(const struct plan *plan);

/* "Geo: 3 of 5 functions wrapped in out", and what is left out. */
const char *output_summary(const struct plan *plan);

#endif
