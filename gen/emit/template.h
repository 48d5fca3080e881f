/* Fills the templates that are built into the program. They use this much of Mustache:
 *
 *   {{key}}  {{key|filter}}     a value; the filter makes users' text safe where it lands
 *   {{#key}} ... {{/key}}       once unless false or absent, or for each item of an array
 *   {{.}}                       that item
 *   {{^key}} ... {{/key}}       once where {{#key}} would give nothing
 *   {{>name}}  {{! comment}}    another template; nothing
 *
 * A line that holds only one tag, other than a value, leaves no line behind. */
#ifndef EMIT_TEMPLATE_H
#define EMIT_TEMPLATE_H

#include "base/json.h"

/* `name` is the path under templates/, less ".in". */
buffer fill_template(const char *name, const json_t *values);

/* The same, joined into one line: a guard stays on its brace's, so that no line moves. */
const char *fill_line(const char *name, const json_t *values);

#endif
