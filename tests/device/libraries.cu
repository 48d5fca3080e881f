/* One computation with each of cuBLAS, cuSOLVER, cuFFT and cuSPARSE. Prints a value of each result.
 */
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <numeric>
#include <vector>

constexpr int m = 300, n = 100, k = 200;
constexpr float one = 1, zero = 0;

/* Success is 0 in all of these libraries. */
static void check(int status)
{
    if (!status)
        return;
    std::fprintf(stderr, "a call failed with the status %d\n", status);
    std::exit(1);
}

template <class T> static T *on_device(const std::vector<T> &values)
{
    T *copy;
    check(cudaMalloc(&copy, values.size() * sizeof(T)));
    check(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
}

static float *filled(int count, float value)
{
    return on_device(std::vector<float>(count, value));
}

static void print_first(const float *values)
{
    float first;
    check(cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost));
    std::printf("%g\n", first);
}

static void multiply()
{
    cublasHandle_t handle;
    float *product = filled(m * n, 0);
    check(cublasCreate(&handle));
    check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &one, filled(m * k, 2), m,
                      filled(k * n, 3), k, &zero, product, m));
    print_first(product);
    check(cublasDestroy(handle));
}

static void factor()
{
    cusolverDnHandle_t handle;
    float *matrix = filled(m * n, 7);
    int *pivots = on_device(std::vector<int>(n + 1)), space;
    check(cusolverDnCreate(&handle));
    check(cusolverDnSgetrf_bufferSize(handle, m, n, matrix, m, &space));
    check(cusolverDnSgetrf(handle, m, n, matrix, m, filled(space, 0), pivots, pivots + n));
    print_first(matrix);
    check(cusolverDnDestroy(handle));
}

static void transform()
{
    cufftHandle plan;
    float *signal = filled(2 * m * n, 1);
    auto *points = reinterpret_cast<cufftComplex *>(signal);
    check(cufftPlan1d(&plan, m, CUFFT_C2C, n));
    check(cufftExecC2C(plan, points, points, CUFFT_FORWARD));
    print_first(signal);
    check(cufftDestroy(plan));
}

static void scale_by_diagonal()
{
    std::vector<int> counting(n + 1);
    std::iota(counting.begin(), counting.end(), 0);
    int *indices = on_device(counting);
    float *result = filled(n, 0);
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;
    size_t space;
    check(cusparseCreate(&handle));
    check(cusparseCreateCsr(&matrix, n, n, n, indices, indices, filled(n, 4), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    check(cusparseCreateDnVec(&in, n, filled(n, 5), CUDA_R_32F));
    check(cusparseCreateDnVec(&out, n, result, CUDA_R_32F));
    check(cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero,
                                  out, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &space));
    check(cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out,
                       CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, filled(int(space) + 1, 0)));
    print_first(result);
    check(cusparseDestroy(handle));
}

int main()
{
    multiply();
    factor();
    transform();
    scale_by_diagonal();
}
