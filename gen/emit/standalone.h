/* Headers that a library installs in place of its own, and that need nothing of nvgen's. */
#ifndef EMIT_STANDALONE_H
#define EMIT_STANDALONE_H

#include "emit/request.h"
#include "plan/plan.h"

/* Adds the originals to the request's inputs. */
void stage_standalone(const struct plan *plan, struct output_request *request);

#endif
