/* The values of the words that hold expressions. Each gives null after an error. */
#ifndef PLAN_TERMS_H
#define PLAN_TERMS_H

#include "plan/scanner.h"
#include "plan/settings.h"

/* a, b, NAME(EXPR), * */
terms *scan_fields(struct scanner *scanner, const char *word);

/* SPAN(EXPR) or SPAN(ARRAY, COUNT) */
const struct term *scan_span(struct scanner *scanner);

/* EXPR, in quotes if it has spaces */
const struct term *scan_expression(struct scanner *scanner);

#endif
