/* The words of an annotation or a rule, read into settings. */
#ifndef PLAN_WORDS_H
#define PLAN_WORDS_H

#include "plan/settings.h"

extern const char *const kind_names[], *const level_names[];

/* Reports each mistake at its column; `place` is that of the text's first byte. */
struct settings read_words(const char *text, struct place place, bool in_rules);

/* The same for a text that may have been joined from several lines. */
struct scanner;
struct settings scan_words(struct scanner text, bool in_rules);

/* What `inner` sets replaces what `settings` had. */
void override_settings(struct settings *settings, const struct settings *inner);

/* Why that cannot be a library's name, or null. It becomes part of file names. */
const char *name_fault(const char *name);

#endif
