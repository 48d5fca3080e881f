/* For cublas.rules: the functions in half precision, which cublas_api.h declares for C++ alone.
 * With these the wrappers stay in C, and a C program links them without a C++ runtime. */
#include <cublas_v2.h>

struct __half;
struct __nv_bfloat16;

#define NVGEN_GEMV(name, suffix, Int, In, Out)                                                     \
    cublasStatus_t cublas##name##gemvBatched##suffix(                                              \
        cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, const float *alpha,          \
        const In *const Aarray[], Int lda, const In *const xarray[], Int incx, const float *beta,  \
        Out *const yarray[], Int incy, Int batchCount);                                            \
    cublasStatus_t cublas##name##gemvStridedBatched##suffix(                                       \
        cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, const float *alpha,          \
        const In *A, Int lda, long long strideA, const In *x, Int incx, long long stridex,         \
        const float *beta, Out *y, Int incy, long long stridey, Int batchCount);

#define NVGEN_HALF(suffix, Int, Half, Brain)                                                       \
    NVGEN_GEMV(HSH, suffix, Int, Half, Half)                                                       \
    NVGEN_GEMV(HSS, suffix, Int, Half, float)                                                      \
    NVGEN_GEMV(TST, suffix, Int, Brain, Brain)                                                     \
    NVGEN_GEMV(TSS, suffix, Int, Brain, float)                                                     \
    cublasStatus_t cublasHgemm##suffix(cublasHandle_t handle, cublasOperation_t transa,            \
                                       cublasOperation_t transb, Int m, Int n, Int k,              \
                                       const Half *alpha, const Half *A, Int lda, const Half *B,   \
                                       Int ldb, const Half *beta, Half *C, Int ldc);               \
    cublasStatus_t cublasHgemmBatched##suffix(                                                     \
        cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,   \
        Int k, const Half *alpha, const Half *const Aarray[], Int lda, const Half *const Barray[], \
        Int ldb, const Half *beta, Half *const Carray[], Int ldc, Int batchCount);                 \
    cublasStatus_t cublasHgemmStridedBatched##suffix(                                              \
        cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,   \
        Int k, const Half *alpha, const Half *A, Int lda, long long strideA, const Half *B,        \
        Int ldb, long long strideB, const Half *beta, Half *C, Int ldc, long long strideC,         \
        Int batchCount);

#ifdef __cplusplus
extern "C" {
#endif
NVGEN_HALF(, int, struct __half, struct __nv_bfloat16)
NVGEN_HALF(_64, int64_t, struct __half, struct __nv_bfloat16)
#ifdef __cplusplus
}
#endif
