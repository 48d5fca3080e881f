#!/usr/bin/env bash
# Prints what a cheap call gains under each shipped rules file, beside a bare recorded call.
# rules.sh NAME... measures only those files.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
cuda=${CUDA_HOME:-/usr/local/cuda}
export LD_LIBRARY_PATH=$scratch:$cuda/lib64
export OPENBLAS_NUM_THREADS=1 OMPI_MCA_btl=self OMPI_MCA_ess_singleton_isolated=1
batch=1000 batches=40

# build PROGRAM HEADER SETUP CALLS FLAGS...: the program prints the nanoseconds that CALLS take, in
# the fastest of its batches. A batch is short, so that some are not interrupted.
build() {
    cc -O2 -x c - -x none "${@:5}" -o "$1" <<END
#include <stdio.h>
#include <time.h>
#include <$2>
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * time.tv_sec + time.tv_nsec;
}
int main(void)
{
    static double in[64] = {1}, out[64] = {1};
    double least = 1e18;
    $3;
    for (int batch = 0; batch < $batches; batch++) {
        double began = now();
        for (int i = 0; i < $batch; i++) {
            $4;
        }
        double took = now() - began;
        least = took < least ? took : least;
    }
    printf("%f\n", least / $batch);
}
END
}

c++ -O2 -shared -fPIC "$here/work.cpp" -o libwork.so
build bare work.h '' 'work_one(i)' -I"$here" -L. -lwork

# row FUNCTION HEADER SETUP CALLS FLAGS...: under the rules in $name. The four runs take turns.
# The figures are for one range: cblas_dgemm, for one, makes a second by calling dgemm.
row() {
    local calls
    build app "${@:2}"
    for _ in 1 2 3 4 5; do
        ./bare
        "$nvgen" run --quiet --all "$here/work.h" -- ./bare
        ./app
        "$nvgen" run --quiet --rules "$name" -- ./app
    done >figures
    calls=$("$nvgen" report --format json | jq '[.ranges[] | select(.kind == "scoped").calls | select(. >= '$((batch * batches))')] | add // 0')
    [ "$calls" -gt 0 ] || { echo "rules.sh: the calls under --rules $name were not recorded" >&2 && exit 1; }
    awk -v row="$name | $1" -v each=$((calls / batch / batches)) '
        NR <= 4 || $1 < least[NR % 4] { least[NR % 4] = $1 }
        END { bare = least[2] - least[1]; gain = (least[0] - least[3]) / each
              printf "| %s | %.0f | %.0f | %.0f | %.1f |\n", row, least[3] / each, gain, bare, gain / bare }' figures
}

# The same for a library of the CUDA Toolkit. A call that would need a GPU gets a null handle, so the
# library refuses it at once, and the rule's expressions run all the same.
cuda_row() {
    if [ -e "$cuda/include/$2" ]; then
        row "${@:1:4}" -isystem "$cuda/include" -L"$cuda/lib64" "$5"
    else
        echo "| $name | skipped: needs $2 in the CUDA Toolkit | | | | |"
    fi
}

# shellcheck disable=SC2046 # pkg-config prints several words
measure() {
    local gemm='cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, SIZE, SIZE, SIZE, 1, in, SIZE, in, SIZE, 0, out, SIZE)'
    case $name in
    blas)
        row cblas_daxpy cblas.h '' 'cblas_daxpy(1, 0, in, 1, out, 1)' -lblas
        row 'cblas_dgemm, sizes in the name' cblas.h '' "${gemm//SIZE/1}" -lblas
        row 'the same, three sizes in turn' cblas.h '' "${gemm//SIZE/1}; ${gemm//SIZE/2}; ${gemm//SIZE/4}" -lblas
        ;;
    lapack)
        row 'dlaswp, no size' lapack.h 'int one = 1' 'LAPACK_dlaswp(&one, out, &one, &one, &one, &one, &one)' -llapack
        row 'dgetrf, sizes in the name' lapack.h 'int none = 0, one = 1, pivot, info' \
            'LAPACK_dgetrf(&none, &one, out, &one, &pivot, &info)' -llapack
        ;;
    fftw)
        row fftw_execute fftw3.h 'fftw_plan plan = fftw_plan_r2r_1d(2, in, out, FFTW_R2HC, FFTW_ESTIMATE)' 'fftw_execute(plan)' -lfftw3
        ;;
    hdf5)
        row H5Dwrite hdf5.h 'hid_t access = H5Pcreate(H5P_FILE_ACCESS);
            H5Pset_fapl_core(access, 4096, 0);
            hid_t file = H5Fcreate("memory", H5F_ACC_TRUNC, H5P_DEFAULT, access), space = H5Screate_simple(1, (hsize_t[]){1}, NULL);
            hid_t type = H5T_NATIVE_DOUBLE, set = H5Dcreate2(file, "set", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)' \
            'H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, in)' $(pkg-config --cflags --libs hdf5)
        ;;
    mpi)
        row MPI_Allreduce mpi.h 'MPI_Init(NULL, NULL)' 'MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD)' \
            $(pkg-config --cflags --libs ompi)
        ;;
    sqlite3)
        row 'sqlite3_exec, with its text' sqlite3.h 'sqlite3 *db; sqlite3_open(":memory:", &db)' 'sqlite3_exec(db, "", NULL, NULL, NULL)' -lsqlite3
        ;;
    cuda) cuda_row 'cudaMemcpy, of no bytes' cuda_runtime_api.h '' 'cudaMemcpy(out, in, 0, cudaMemcpyHostToHost)' -lcudart ;;
    cublas) cuda_row 'cublasDgemm, refused' cublas_v2.h '' 'cublasDgemm(NULL, 0, 0, 1, 1, 1, in, in, 1, in, 1, in, out, 1)' -lcublas ;;
    cufft) cuda_row 'cufftExecZ2Z, refused' cufft.h '' 'cufftExecZ2Z(0, NULL, NULL, CUFFT_FORWARD)' -lcufft ;;
    curand)
        cuda_row 'curandGenerate, on the host' curand.h \
            'curandGenerator_t generator; curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT)' \
            'curandGenerate(generator, (unsigned *)out, 1)' -lcurand
        ;;
    cusolver) echo '| cusolver | skipped: each call with a size needs a handle, and so a GPU | | | | |' ;;
    cusparse)
        cuda_row 'cusparseCreateCsr and DestroySpMat, with their span' cusparse.h 'cusparseSpMatDescr_t matrix' \
            'cusparseCreateCsr(&matrix, 1, 1, 1, in, in, in, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, 0, CUDA_R_64F);
            cusparseDestroySpMat(matrix)' -lcusparse
        ;;
    nccl) cuda_row 'ncclAllReduce, refused' nccl.h '' 'ncclAllReduce(in, out, 1, ncclDouble, ncclSum, NULL, NULL)' -lnccl ;;
    *) echo "rules.sh: there is no call to measure for the rules '$name'" >&2 && exit 1 ;;
    esac
}

printf '| rules | call | plain, ns | added, ns | added to a bare call | ratio |\n|---|---|--:|--:|--:|--:|\n'
[ $# -gt 0 ] || set -- "$here"/../../examples/rules/*.rules
for name; do
    name=$(basename "$name" .rules)
    measure
done
