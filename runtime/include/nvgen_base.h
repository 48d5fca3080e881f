/* What nvgen.h and generated wrappers share. Includes no system header. */
#ifndef NVGEN_BASE_H
#define NVGEN_BASE_H

/* These headers meet any program's macros and warnings. So every name in them has the prefix, a
 * member's too, and they are system headers. The runtime itself needs neither. */
#ifdef NVGEN_RUNTIME
#define NVGEN_MEMBER(name) name
#else
#define NVGEN_MEMBER(name) nvgen_##name
#if !defined(__CUDACC_RTC__) && __INCLUDE_LEVEL__
#define NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif
#endif

#if defined(NVTX_DISABLE) && !defined(NVGEN_DISABLE)
#define NVGEN_DISABLE
#endif

/* The number in the runtime's soname. It changes with what compiled code asks of the runtime. */
#define NVGEN_ABI 3

/* A range is on if its level is at or below the process's. */
#define NVGEN_LEVEL_NONE 0
#define NVGEN_LEVEL_USER 1
#define NVGEN_LEVEL_API 2
#define NVGEN_LEVEL_INTERNAL 3
#define NVGEN_LEVEL_ALL 4

#ifdef __CUDACC_RTC__
typedef unsigned long nvgen_word;
#else
typedef __UINT64_TYPE__ nvgen_word;
#endif

#ifdef __cplusplus
#define NVGEN_NULL __null
#else
#define NVGEN_NULL 0
#endif

#define NVGEN_PUBLIC __attribute__((__visibility__("default")))

/* The hooks of -finstrument-functions and -pg see the program's functions, and no others. */
#define NVGEN_UNHOOKED __attribute__((__no_instrument_function__))

/* For the fast path: no jump through the PLT. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__) && !defined(__CUDACC__) &&           \
    !defined(__EDG__)
#define NVGEN_DIRECT NVGEN_PUBLIC __attribute__((__noplt__))
#else
#define NVGEN_DIRECT NVGEN_PUBLIC
#endif

/* Device code has no ranges. */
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

/* Not static, which a C inline function could not call, nor a module export. */
#ifdef __cplusplus
#define NVGEN_INLINE inline __attribute__((__always_inline__))
#else
#define NVGEN_INLINE extern __inline__ __attribute__((__always_inline__, __gnu_inline__))
#endif
#define NVGEN_HELPER NVGEN_EVERYWHERE NVGEN_INLINE NVGEN_UNHOOKED __attribute__((__nothrow__))

/* From C++20 on, a guard may stand in a constexpr function. */
#if defined(__cplusplus) && defined(__cpp_constexpr_dynamic_alloc)
#define NVGEN_CONSTEXPR constexpr
#else
#define NVGEN_CONSTEXPR
#endif

#endif
