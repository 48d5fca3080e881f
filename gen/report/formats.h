/* A profile as the user sees it. */
#ifndef REPORT_FORMATS_H
#define REPORT_FORMATS_H

#include "report/profile.h"

#include <stdio.h>

void print_text(FILE *out, const struct profile *profile);
void print_json(FILE *out, const struct profile *profile);

#endif
