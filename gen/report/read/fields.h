/* A payload's fields, as a timeline has them. */
#ifndef REPORT_READ_FIELDS_H
#define REPORT_READ_FIELDS_H

#include <stdio.h>

/* As an event's "args", with a comma before. Takes no memory, since it runs for every event. */
void print_fields(FILE *out, const char *fields, size_t size);

#endif
