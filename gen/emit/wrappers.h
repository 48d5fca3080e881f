/* The generated source. */
#ifndef EMIT_WRAPPERS_H
#define EMIT_WRAPPERS_H

#include "plan/plan.h"

/* `includes` are the FILEs as an #include spells them. */
buffer emit_wrappers(const struct plan *plan, strings includes);

/* The same for several plans that have no header, and no symbol in common. */
buffer emit_bundle(const char *name, plans list);

/* The linker's version script; empty unless some symbol is wrapped in several versions. */
buffer emit_version_script(plans list);

#endif
