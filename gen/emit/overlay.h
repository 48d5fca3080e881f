/* The copies of overlay mode. */
#ifndef EMIT_OVERLAY_H
#define EMIT_OVERLAY_H

#include "emit/request.h"
#include "plan/plan.h"

/* With --standalone, an overlay holds what only the library's own build compiles: its sources and
 * private headers. The maps have real paths as keys. */
struct standalone_parts {
    const char *library;  /* its name, as that starts its macros */
    buffer support;       /* the support header's text */
    struct map guarded;   /* as from emit_guards */
    struct map users;     /* the files that include the support header */
    struct map installed; /* to their names under DIR/include */
};

/* Puts them on the open stage, and adds their originals to the request's inputs. Gives the flags
 * that make a compiler find them. */
strings stage_overlay(const struct plan *plan, struct output_request *request,
                      const struct standalone_parts *standalone);

#endif
