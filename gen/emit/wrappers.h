/* The generated source. */
#ifndef EMIT_WRAPPERS_H
#define EMIT_WRAPPERS_H

#include "plan/plan.h"

/* `includes` are the FILEs as an #include spells them. */
buffer emit_wrappers(const struct plan *plan, strings includes);

/* The linker's version script; empty unless some symbol is wrapped in several versions. */
buffer emit_version_script(const struct plan *plan);

#endif
