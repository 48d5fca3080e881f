/* Finds the language and the standard in which some FILEs parse. */
#ifndef DRIVER_LANGUAGE_H
#define DRIVER_LANGUAGE_H

#include "parse/unit.h"

/* By -x and the FILEs' names; unknown for a .h. */
enum language language_of(const struct parse_request *request);

/* Reports nothing, so any number of threads may be in it. */
struct unit *parse_in_its_language(struct parse_request request);

/* By the names that gcc, clang and nvcc have for it after -x; unknown for any other. */
enum language language_named(const char *name);

#endif
