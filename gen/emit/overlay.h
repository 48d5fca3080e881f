/* The copies of overlay mode. */
#ifndef EMIT_OVERLAY_H
#define EMIT_OVERLAY_H

#include "emit/request.h"
#include "plan/plan.h"

/* Puts them on the open stage, and adds their originals to the request's inputs. Gives the flags
 * that make a compiler find them. */
strings stage_overlay(const struct plan *plan, struct output_request *request);

#endif
