/* Figures and labels as people read them, on a screen of some width. */
#ifndef REPORT_WRITE_TERMINAL_H
#define REPORT_WRITE_TERMINAL_H

#include "base/text.h"

#include <stdio.h>

const char *as_duration(uint64_t ns);
const char *duration_in_sentence(uint64_t ns); /* without the space that aligns a column */
const char *as_size(uint64_t bytes);

/* The terminal's, or $COLUMNS. For a file or a pipe without that, there is no limit. */
int width_of(FILE *out);

/* Gives the text, with its middle left out if it is wider than that; or its end, if that is a '#'.
 */
const char *fitted(const char *text, int width);

/* Breaks the lines at spaces. */
void print_wrapped(FILE *out, const char *text, int width);

#endif
