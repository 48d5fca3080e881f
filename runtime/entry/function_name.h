/* The label of a function, from what the compiler calls it. */
#ifndef NVGEN_FUNCTION_NAME_H
#define NVGEN_FUNCTION_NAME_H

#include <stddef.h>

/* "int geo::Mesh<T>::refine(int) [with T = float]" gives "Mesh::refine" in the library Geo. */
void nvgen_function_label(char *label, size_t size, const char *lib, const char *function);

#endif
