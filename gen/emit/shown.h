/* The guards of standalone headers that show values. */
#ifndef EMIT_SHOWN_H
#define EMIT_SHOWN_H

#include "base/json.h"
#include "plan/site.h"

/* `arguments` describe the site. Notes in `support`, the support header's values, what it needs. */
const char *showing_guard(json_t *support, const struct site *site, const char *arguments);

#endif
