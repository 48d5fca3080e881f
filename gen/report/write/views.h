/* The ways to arrange a profile's scoped ranges as rows. */
#ifndef REPORT_WRITE_VIEWS_H
#define REPORT_WRITE_VIEWS_H

#include "report/read/profile.h"

enum view { VIEW_TOP_DOWN, VIEW_BOTTOM_UP, VIEW_FLAT, VIEW_MEMORY, VIEW_GPU };
extern const char *const view_names[];

/* Gives a view's rows, each before its children. Bottom-up, a row's children are its callers, with
 * the part of its cost that came through each. */
nodes rows_of(struct profile *profile, enum view view);

/* The same for the text, where each recursive call is merged with the outermost one. */
nodes folded_rows_of(struct profile *profile, enum view view);
bool has_recursion(const struct profile *profile);

/* The unique ranges or the marks, as rows. */
nodes rows_of_kind(const struct profile *profile, enum trace_kind kind);

/* The time that the view is ordered by. */
uint64_t weight_of(const struct node *row, enum view view);

#endif
