/* Has libclang read the sources as the user's compiler would: with its target, headers, macros and
 * flags, as far as clang takes those. */
#ifndef DRIVER_FLAGS_H
#define DRIVER_FLAGS_H

#include "driver/facts.h"

/* One parse, in the request's language. Any number of threads may be in it. */
struct unit *parse_like_compiler(struct parse_request request);

/* Null unless libclang is older than the CUDA Toolkit's headers may need. */
const char *old_clang_advice(void);

/* Less the other language's standard: a project in C and C++ has one for each. */
strings flags_for(enum language language, strings flags);

/* The -std that counts, or null. */
const char *standard_in(strings flags);

#endif
