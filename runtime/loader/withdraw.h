/* Takes back the shipped wrappers that would give an old caller the wrong version of a function. */
#ifndef NVGEN_WITHDRAW_H
#define NVGEN_WITHDRAW_H

#include "nvgen_wrap.h"

/* As the wrappers are loaded. */
void nvgen_withdraw_ambiguous(const struct nvgen_library *library);

#endif
