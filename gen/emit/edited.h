/* An editor that follows a build's flags lands in the copies. This keeps what is changed there. */
#ifndef EMIT_EDITED_H
#define EMIT_EDITED_H

#include "base/text.h"

/* A copy's text, after a line that names it as one and holds its hash. */
buffer sealed(buffer text);

/* Before a copy is replaced or removed: if it was edited, keeps it under another name, and says so.
 */
void rescue_edit(const char *path, const char *original, buffer replacement);

#endif
