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

/* For the fast path: no jump through the PLT. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__) && !defined(__CUDACC__) &&           \
    !defined(__EDG__)
#define NVGEN_DIRECT NVGEN_PUBLIC __attribute__((__noplt__))
#else
#define NVGEN_DIRECT NVGEN_PUBLIC
#endif

/* Device code, and code that OpenMP or OpenACC offloads, has no ranges. */
#if defined(NVGEN_DISABLE) || defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) ||         \
    defined(__SYCL_DEVICE_ONLY__) ||                                                               \
    (!defined(__HIP__) && !defined(__CUDA__) &&                                                    \
     (defined(__NVPTX__) || defined(__AMDGCN__) || defined(__SPIR__) || defined(__SPIRV__)))
#define NVGEN_NO_RANGES
#endif

#if defined(__HIP__) && !defined(__CUDACC__)
#define NVGEN_EVERYWHERE __attribute__((__host__, __device__))
#elif defined(__CUDACC__)
#define NVGEN_EVERYWHERE __host__ __device__
#else
#define NVGEN_EVERYWHERE
#endif

#endif
