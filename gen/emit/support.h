/* The support header of a standalone library, and the lines that include it. */
#ifndef EMIT_SUPPORT_H
#define EMIT_SUPPORT_H

#include "emit/guards.h"

/* Each of these takes the library's name as it starts its macros. */

/* Gives every name in the code that starts with nvgen_ or NVGEN_ the library's before it. */
const char *with_own_names(const char *library, const char *code);

const char *support_name(const char *library);

/* Its text depends on nothing but the name, so every run for one library writes the same. */
buffer support_header(const char *library);

/* An installed header's text with all its includes of the support header. `file` may be null. */
buffer with_support(const char *library, buffer text, const struct guarded_file *file);

/* The same for a copy in an overlay, whose prologue has the first of those. */
buffer with_later_support(const char *library, buffer text);

/* The last of them, for a module's unit: nothing may be included once its declaration has come. */
const char *support_closing(const char *library);

#endif
