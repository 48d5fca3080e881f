/* The calls whose effect is known without a look at their definition: those of NVTX and Kokkos,
 * those that --range names, and the standard library's for text. */
#ifndef PARSE_KNOWN_H
#define PARSE_KNOWN_H

#include "parse/callees.h"
#include "parse/code.h"

/* These stand for the macros of --range, in the parses that replace their definitions. */
#define STAND_IN "nvgen_stand_in_"

/* The class that is made, or the first function that may be called, or the null cursor. */
CXCursor callee_of(const struct invocation *call);

/* Whether it is NVTX3's class for a range that may never begin. */
bool is_optional_range(CXCursor class);

/* The function or class of NVTX or Kokkos that is called, or null. */
const struct primitive *primitive_of(const struct invocation *call);

/* Whether the library itself declares and defines the function of NVTX's that is called. */
bool is_imitation(struct parser *parser, const struct invocation *call);

/* Whether --range names the function or class that is called, or a macro that stands for it. */
bool is_vouched(const struct parser *parser, const struct invocation *call);

/* Whether a range may run through the file's code. A system header's counts if it names NVTX, since
 * a library may have its range macros from another that is installed. */
bool is_followed(const struct file *file);

/* Whether it is Kokkos', or that of a system header which is not followed. */
bool is_foreign(struct parser *parser, CXCursor declaration);

/* Whether it is a standard string or container whose elements run no code of the user's. */
bool is_text(CXCursor expression);

struct standard_call {
    bool is_known; /* it does nothing but read, and write to the place */
    bool writes, is_pointer;
    CXCursor place;
};

struct standard_call read_standard_call(const struct invocation *call);

#endif
