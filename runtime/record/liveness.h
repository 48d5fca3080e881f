/* Tells whether a scope's function is still on this thread's stack. */
#ifndef NVGEN_LIVENESS_H
#define NVGEN_LIVENESS_H

#include <stdbool.h>
#include <stdint.h>

/* The service `is_gone` of core/recorder.h. */
bool liveness_is_gone(uintptr_t stack, const void *place);

#endif
