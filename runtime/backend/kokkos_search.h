/* Notices a Kokkos whose symbols the runtime cannot reach, since it would start the tool too. */
#ifndef NVGEN_KOKKOS_SEARCH_H
#define NVGEN_KOKKOS_SEARCH_H

#include <stdbool.h>

/* Whether one is in the objects that were loaded since the last call. It is quick if there are
 * none, and it leaves dlerror alone. */
bool nvgen_kokkos_has_come(void);

/* Excuses the objects that were loaded since the last call from that search. */
void nvgen_kokkos_pass_over(void);

#endif
