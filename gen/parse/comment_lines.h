/* The lines of a comment, as a reader sees them. */
#ifndef PARSE_COMMENT_LINES_H
#define PARSE_COMMENT_LINES_H

#include "base/text.h"

struct text_line {
    const char *start; /* in the file */
    const char *text;  /* less the comment's own marks, and for an annotation less its marker */
    bool is_annotation;
};

typedef LIST(struct text_line) text_lines;

/* Of the comment between those two places in a file's text. */
text_lines lines_of_comment(const char *start, const char *end);

/* What follows a marker that stands after prose in that line. Its start is null if there is none.
 */
struct text_line buried_in(struct text_line line);

#endif
