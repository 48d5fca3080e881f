/* Which of the comment lines under an annotation belong to it. */
#ifndef PLAN_CONTINUATION_H
#define PLAN_CONTINUATION_H

#include "parse/unit.h"
#include "plan/settings.h"

/* Its words, on however many lines. Reports their mistakes, and warns of words that are lost in
 * prose. */
struct settings read_annotation(const struct annotation *annotation);

/* Those lines as one, with nothing reported. */
const char *whole_text(const struct annotation *annotation);

/* For one whose marker stands in the middle of a line. It is silent if that is only prose. */
void warn_if_buried(const struct annotation *annotation);

#endif
