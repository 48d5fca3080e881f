/* What nvgen.h and generated wrappers share. Includes no system header. */
#ifndef NVGEN_BASE_H
#define NVGEN_BASE_H

#if defined(NVTX_DISABLE) && !defined(NVGEN_DISABLE)
#define NVGEN_DISABLE
#endif

/* A range is on if its level is at or below the process's. */
#define NVGEN_LEVEL_NONE 0
#define NVGEN_LEVEL_USER 1
#define NVGEN_LEVEL_API 2
#define NVGEN_LEVEL_INTERNAL 3
#define NVGEN_LEVEL_ALL 4

typedef __UINT64_TYPE__ nvgen_word;

#define NVGEN_PUBLIC __attribute__((__visibility__("default")))

#ifdef __CUDACC__
#define NVGEN_EVERYWHERE __host__ __device__
#else
#define NVGEN_EVERYWHERE
#endif

#endif
