/* The CUDA Toolkit, and what its compiler tells the preprocessor. */
#ifndef HOST_NVCC_H
#define HOST_NVCC_H

#include "base/text.h"

/* That directory of the toolkit's, or null. */
const char *cuda_directory(const char *name);

/* Of its own flags, those that change its macros. Their values follow a '='. */
bool is_nvcc_flag(const char *flag);
bool nvcc_flag_lacks_value(const char *flag);

/* How many words are one of its flags that says nothing about headers, and that clang would
 * misread. */
int words_of_idle_nvcc_flag(const char *const *word);

/* Its macros and include directories under those flags; none if there is no nvcc. */
strings nvcc_flags(strings flags);

#endif
