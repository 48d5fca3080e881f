/* A library with no header: declarations from the symbols that it exports. */
#ifndef DRIVER_EXPORTS_H
#define DRIVER_EXPORTS_H

#include "plan/site.h"

/* Of the request's library. Ends the program if the thunk cannot forward its calls. */
const struct unit *unit_from_exports(const struct plan_request *request, bool will_compile);

#endif
