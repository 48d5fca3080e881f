/* The conda environment that is active, by $CONDA_PREFIX. With none, these give nothing. */
#ifndef HOST_CONDA_H
#define HOST_CONDA_H

#include "base/text.h"

/* Its "include" or "lib", and the same of its CUDA Toolkit. */
strings conda_directories(const char *name);

strings conda_package_directories(void);

/* The path of the package's .pc file, or null. */
const char *conda_package(const char *name);

/* Those that give the compiler its headers, if this one is among them; else none. */
strings conda_flags_for(const char *header);

bool is_in_conda(const char *path);

#endif
