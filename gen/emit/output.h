/* The files of `gen` and `build`. */
#ifndef EMIT_OUTPUT_H
#define EMIT_OUTPUT_H

#include "emit/request.h"
#include "plan/plan.h"

/* Puts them on the open stage. An error makes the stage fail. */
void stage_output(const struct plan *plan, struct output_request *request);

/* The file name of preload's and ship's shared object. */
const char *shared_object_name(const char *library_name);

#endif
