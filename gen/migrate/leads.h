/* The names that may open or close a range where no parse could tell. */
#ifndef MIGRATE_LEADS_H
#define MIGRATE_LEADS_H

#include "migrate/library.h"

void find_leads(struct library *library, const struct unit *unit);

/* What a name, as it is written in the function, seems to do to ranges. */
unsigned effects_of_lead(const struct context *context, const char *written);

/* How many ranges a macro seems to have that stands outside any body, where no parse went. */
size_t unexpanded_ranges(const struct context *context, const struct token *use);

#endif
