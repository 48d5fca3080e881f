/* All that a preloaded object defines for others. Not for hand-written code. */
#ifndef NVGEN_PRELOAD_H
#define NVGEN_PRELOAD_H

#include "nvgen_wrap.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define NVGEN_OFFERED NVGEN_PUBLIC NVGEN_UNHOOKED __attribute__((__weak__))

/* Each object's _init calls this before the object's constructors, if anything defines it. */
NVGEN_OFFERED void nvgen_object_starts(void) __asm__("__gmon_start__");
NVGEN_OFFERED void nvgen_object_starts(void)
{
    nvgen_loaded(__builtin_return_address(0));
}

/* A program that was built with -pg keeps those calls to itself. */
NVGEN_UNHOOKED __attribute__((__constructor__(101))) static void nvgen_start(void)
{
    nvgen_loaded((const void *)(__UINTPTR_TYPE__)nvgen_start);
}

/* gcc's AddressSanitizer refuses to start behind a preloaded object, unless it is told otherwise.
 */
NVGEN_OFFERED const char *nvgen_asan_options(void) __asm__("__asan_default_options");
NVGEN_OFFERED const char *nvgen_asan_options(void)
{
    return "verify_asan_link_order=0";
}

#ifdef __cplusplus
}
#endif
#endif
