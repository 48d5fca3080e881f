/* A payload's fields, as a timeline has them. */
#ifndef REPORT_READ_FIELDS_H
#define REPORT_READ_FIELDS_H

#include <stdio.h>

/* Prints the fields as an event's "args", with a comma before. It allocates nothing, since it runs
 * for every event. */
void print_fields(FILE *out, const char *fields, size_t size);

#endif
