#include "report/write/sheet.h"

enum { LEAST_LABEL = 14 };

int room_after(const struct sheet *sheet, const char *figures)
{
    return sheet->width - (int)strlen(figures) - 2;
}

/* Deeper rows say their depth, since indenting them would leave no room. */
void print_line(const struct sheet *sheet, const char *figures, size_t depth, const char *name)
{
    int room = room_after(sheet, figures);
    size_t deepest = room > LEAST_LABEL ? (size_t)(room - LEAST_LABEL) / 2 : 0;
    deepest = deepest < DEEPEST_INDENT ? deepest : DEEPEST_INDENT;
    const char *indent = depth > deepest ? format("%*s(%zu) ", 2 * (int)deepest, "", depth)
                                         : format("%*s", 2 * (int)depth, "");
    room -= (int)strlen(indent);
    fprintf(sheet->out, "%s  %s%s\n", figures, indent, fitted(name, room > 4 ? room : 4));
}

void print_heading(const struct sheet *sheet, const char *figures, const char *name)
{
    fputc('\n', sheet->out);
    print_line(sheet, figures, 0, name);
}

void print_notes(const struct sheet *sheet, strings notes)
{
    each (text, notes) {
        fputc('\n', sheet->out);
        print_wrapped(sheet->out, *text, sheet->width);
    }
}

/* Most labels start with their domain. */
const char *title(const char *domain, const char *label)
{
    if (!*domain || starts_with(label, format("%s::", domain)))
        return printable(label);
    return printable(format("%s%s[%s]", label, *label ? " " : "", domain));
}

const char *title_of(const struct range *range)
{
    return format("%s%s", title(range->domain, range->label),
                  range->is_throttled ? " (throttled)" : "");
}

const char *as_time_of(const struct range *range, uint64_t ns)
{
    bool is_estimate = range && range->counted_calls && range->kind == TRACE_SCOPED;
    return format("%s%s", is_estimate ? "~" : "", as_duration(ns));
}

const char *as_percent(uint64_t part, uint64_t whole)
{
    double percent = whole ? 100 * (double)part / (double)whole : 0;
    if (part && whole && percent < 0.0005)
        return "<0.001";
    return format("%.*f", percent >= 0.095 || !part ? 1 : percent >= 0.0095 ? 2 : 3, percent);
}

bool folds(struct sheet *sheet, size_t place, size_t unfolded, uint64_t part, uint64_t whole)
{
    double least = sheet->report.least_percent;
    bool is_small = 100 * (double)part < (least < 0 ? USUAL_PERCENT : least) * (double)whole;
    bool is_folded = least >= 0 ? is_small : place >= unfolded && (is_small || !whole);
    sheet->has_folded |= is_folded;
    return is_folded;
}
