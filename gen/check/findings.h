/* What `nvgen check` has found: its lints' findings, and every other error and warning. */
#ifndef CHECK_FINDINGS_H
#define CHECK_FINDINGS_H

#include "base/diagnostics.h"

extern const char *const finding_kinds[];

/* From now on diagnostics are findings, each once, unless their kind is among those to ignore. As
 * JSON they are printed when the program ends, however it does. */
void collect_findings(bool as_json, strings kinds_to_ignore);

/* `label` is the one that the finding is about, and `suggestion` the one to use; either may be
 * null. */
void add_finding(const char *kind, struct place place, const char *label, const char *suggestion,
                 const char *message);

/* Says that every lint has run, and gives the number of findings. */
size_t finish_findings(void);

#endif
