/* The runtime's variables, which the program may remove before its first wrapped call. */
#ifndef NVGEN_ENVIRONMENT_H
#define NVGEN_ENVIRONMENT_H

#include <stdbool.h>

/* For the runtime's constructor: copies the variables of nvgen, NVTX and Kokkos. False if there are
 * none. */
bool nvgen_environment_keep(void);

/* As getenv, but a variable that is gone has the value that was kept. It allocates nothing, and may
 * be called at any time. */
const char *nvgen_variable(const char *name);

#endif
