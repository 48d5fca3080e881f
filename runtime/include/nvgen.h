/* Ranges by hand, and the level that switches them. C99 and C++11.
 *
 * LIB is the domain and the label's first part, NAME the rest; a null NAME means the enclosing
 * function. Any argument may differ from call to call. With no tool attached, or above the level,
 * only LEVEL is evaluated. Under NVGEN_DISABLE or NVTX_DISABLE nothing is, and no runtime is
 * needed.
 *
 *   NVGEN_SCOPE(LIB, LEVEL, NAME);           to the end of the block
 *   NVGEN_SCOPEF(LIB, LEVEL, FORMAT, ...);   the same, named as by printf
 *   NVGEN_MARK(LIB, LEVEL, NAME);
 *   NVGEN_START(LIB, LEVEL, NAME, ID);       a unique range under an integer of your own
 *   NVGEN_END(ID);                           from any thread
 *   NVGEN_SET_LEVEL(LEVEL);
 */
#ifndef NVGEN_H
#define NVGEN_H

#include "nvgen_base.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

/* NVRTC has no system headers, and no host to call these functions on. */
#ifndef __CUDACC_RTC__
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef NVGEN_DISABLE

/* Replaces NVGEN_LEVEL for every thread. Ranges that are open still end. */
NVGEN_PUBLIC void nvgen_set_level(int nvgen_level);

/* Plain integers, for languages without scopes. 0 means off, and is safe to end. */
NVGEN_PUBLIC uint64_t nvgen_range_start(const char *nvgen_lib, int nvgen_level,
                                        const char *nvgen_name);
NVGEN_PUBLIC void nvgen_range_end(uint64_t nvgen_range);
NVGEN_PUBLIC uint64_t nvgen_resource_create(const char *nvgen_lib, const char *nvgen_name,
                                            const void *nvgen_address);
NVGEN_PUBLIC void nvgen_resource_destroy(uint64_t nvgen_resource);

#else

NVGEN_UNHOOKED static __inline__ void nvgen_set_level(int nvgen_level)
{
    (void)nvgen_level;
}
NVGEN_UNHOOKED static __inline__ uint64_t nvgen_range_start(const char *nvgen_lib, int nvgen_level,
                                                            const char *nvgen_name)
{
    return (void)nvgen_lib, (void)nvgen_level, (void)nvgen_name, 0;
}
NVGEN_UNHOOKED static __inline__ void nvgen_range_end(uint64_t nvgen_range)
{
    (void)nvgen_range;
}
NVGEN_UNHOOKED static __inline__ uint64_t
nvgen_resource_create(const char *nvgen_lib, const char *nvgen_name, const void *nvgen_address)
{
    return (void)nvgen_lib, (void)nvgen_name, (void)nvgen_address, 0;
}
NVGEN_UNHOOKED static __inline__ void nvgen_resource_destroy(uint64_t nvgen_resource)
{
    (void)nvgen_resource;
}

#endif

#ifdef __cplusplus
}
#endif
#endif

#ifdef NVGEN_NO_RANGES

/* Never called, and not defined: the arguments still count as used, and a format is still checked.
 */
__attribute__((__format__(__printf__, 3, 4))) NVGEN_EVERYWHERE int
nvgen_unused(const char *nvgen_lib, int nvgen_level, const char *nvgen_pattern, ...);
#define NVGEN_SCOPEF(lib, level, ...) ((void)(0 && nvgen_unused(lib, level, __VA_ARGS__)))
#define NVGEN_MARK(lib, level, name) NVGEN_SCOPEF(name, level, "%p", (const void *)(lib))
#define NVGEN_SCOPE(lib, level, name) NVGEN_MARK(lib, level, name)
#define NVGEN_START(lib, level, name, id) (NVGEN_MARK(lib, level, name), NVGEN_END(id))
#define NVGEN_END(id) ((void)(0 && (nvgen_word)(id) != 1))
#define NVGEN_SET_LEVEL(level) NVGEN_END(level)

#else

#include "nvgen_hand.h"

#define NVGEN_SCOPE(lib, level, name)                                                              \
    NVGEN_GUARD(__builtin_constant_p(lib) && __builtin_constant_p(name)                            \
                    ? nvgen_constant_scope(level, lib, name, NVGEN_FUNCTION_NAME)                  \
                    : NVGEN_WHEN_ON(level, nvgen_ask_named(NVGEN_ASK_SCOPE, lib, name,             \
                                                           NVGEN_FUNCTION_NAME)))
#define NVGEN_SCOPEF(lib, level, ...)                                                              \
    NVGEN_GUARD(NVGEN_WHEN_ON(level, nvgen_ask_formatted(lib, nvgen_format(__VA_ARGS__))))
#define NVGEN_MARK(lib, level, name)                                                               \
    ((void)NVGEN_WHEN_ON(level, nvgen_ask_named(NVGEN_ASK_MARK, lib, name, NVGEN_FUNCTION_NAME)))
#define NVGEN_START(lib, level, name, id)                                                          \
    ((void)NVGEN_WHEN_ON(                                                                          \
        level, nvgen_ask(NVGEN_ASK_START, lib, name, NVGEN_FUNCTION_NAME, (nvgen_word)(id))))
#define NVGEN_END(id)                                                                              \
    ((void)(nvgen_any_id_in_use() && nvgen_ask(NVGEN_ASK_END, "", "", "", (nvgen_word)(id))))
#define NVGEN_SET_LEVEL(level) nvgen_set_level(level)

#endif
#endif
