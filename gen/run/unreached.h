/* The calls that a run's processes could not redirect. Each line is a function, the object that
 * uses it and the reason, with tabs between them. */
#ifndef RUN_UNREACHED_H
#define RUN_UNREACHED_H

#include "base/text.h"
#include "run/launcher.h"

#define UNREACHED_SUFFIX ".unreached.txt"

/* Writes them into the trace. Gives the file, or null if it cannot be written. */
const char *save_unreached(const char *directory, struct launch launch, strings lines);

/* One note that names the first few. `file` may be null. */
void note_unreached(strings lines, const char *file);

#endif
