/* The string literals that describe guards and expressions to the runtime. */
#ifndef EMIT_LITERALS_H
#define EMIT_LITERALS_H

#include "plan/expressions.h"
#include "plan/plan.h"

/* A guard's site, as nvgen_guard.h lays it out. The expressions may be null. */
const char *site_literal(const struct plan *plan, const char *label,
                         const struct settings *settings, const struct expressions *expressions);

/* The `fields` of struct nvgen_extras. */
const char *fields_literal(const struct expressions *expressions);

/* The label of a span that is begun or ended, and the key that stands for that label. These two are
 * plain text. */
const char *span_label(const struct plan *plan, const struct expression *span);
const char *span_key(const struct plan *plan, const struct expression *span);

/* One string with those parts and then the fields, if any, each with a terminator. */
const char *parts_literal(strings parts, const struct expressions *expressions);

#endif
