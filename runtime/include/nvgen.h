/* nvgen's public interface: the levels, and the switch between them. C99 and C++11. */
#ifndef NVGEN_H
#define NVGEN_H

#if defined(NVTX_DISABLE) && !defined(NVGEN_DISABLE)
#define NVGEN_DISABLE
#endif

/* A range is on if its level is at or below the process's. */
#define NVGEN_LEVEL_NONE 0
#define NVGEN_LEVEL_USER 1
#define NVGEN_LEVEL_API 2
#define NVGEN_LEVEL_INTERNAL 3
#define NVGEN_LEVEL_ALL 4

#define NVGEN_PUBLIC __attribute__((__visibility__("default")))

#ifdef __cplusplus
extern "C" {
#endif

#ifdef NVGEN_DISABLE

static __inline__ void nvgen_set_level(int level)
{
    (void)level;
}
#define NVGEN_SET_LEVEL(level) ((void)sizeof(level))

#else

/* Replaces NVGEN_LEVEL for every thread. Ranges that are open still end. */
NVGEN_PUBLIC void nvgen_set_level(int level);
#define NVGEN_SET_LEVEL(level) nvgen_set_level(level)

#endif

#ifdef __cplusplus
}
#endif
#endif
