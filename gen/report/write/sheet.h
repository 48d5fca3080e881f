/* The lines of a text report: figures on the left, and a name that is cut to fit. */
#ifndef REPORT_WRITE_SHEET_H
#define REPORT_WRITE_SHEET_H

#include "report/write/formats.h"
#include "report/write/terminal.h"

/* So many rows always show. Beyond them, a row needs this share of the time. */
enum { UNFOLDED_ROWS = 50, DEEPEST_INDENT = 32 };
#define USUAL_PERCENT 0.5

struct sheet {
    FILE *out;
    struct report report;
    int width;
    bool has_folded, has_recursion;
};

/* The width that is left for a name. */
int room_after(const struct sheet *sheet, const char *figures);

void print_line(const struct sheet *sheet, const char *figures, size_t depth, const char *name);
void print_heading(const struct sheet *sheet, const char *figures, const char *name);
void print_notes(const struct sheet *sheet, strings notes);

const char *title(const char *domain, const char *label);
const char *title_of(const struct range *range);

/* Puts "~" before a time that is estimated from a sample. The range may be null. */
const char *as_time_of(const struct range *range, uint64_t ns);
const char *as_percent(uint64_t part, uint64_t whole);

/* Whether the row in this place is left out: by --min-percent, or by a count and a share. */
bool folds(struct sheet *sheet, size_t place, size_t unfolded, uint64_t part, uint64_t whole);

/* The tables. */
void print_ranges(struct sheet *sheet);
void print_gpu(struct sheet *sheet);
void print_positions(struct sheet *sheet);

#endif
