/* The lists of objects in which the loader looks a symbol up for an object, as they were when it
 * bound a reference. They are read from the loader's own link maps. All of this needs the loader's
 * list to hold still, as it does inside nvgen_with_object_at. */
#ifndef NVGEN_SCOPES_H
#define NVGEN_SCOPES_H

#include "loader/object.h"

/* True ends the walk. */
typedef bool nvgen_scope_visitor(struct nvgen_object *object, void *data);

/* Visits them in the loader's order, some more than once. False if the link maps cannot be read. */
bool nvgen_scopes_visit(const struct nvgen_object *user, struct nvgen_reference reference,
                        nvgen_scope_visitor *visit, void *data);

/* The global scope grows, and a reference keeps what it was bound to. So before each dlopen, and
 * after each dlclose, this notes what is loaded, what is global, and which lazy references have
 * been bound to the wrappers. Needs the runtime's lock. */
void nvgen_scopes_note(struct dl_phdr_info *wrappers, void *unused);

#endif
