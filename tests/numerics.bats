#!/usr/bin/env bats
# The shipped rules for numerical libraries, and the bytes of MPI and HDF5, on the real libraries.
# shellcheck disable=SC2154,SC2046

load support/common
load cases/rules/bytes

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    CC=clang nvgen build --mode preload --rules blas -- -O0 "${STRICT[@]}"
    CC=gcc nvgen build -o lapack --mode preload --rules lapack -- -O0 "${STRICT[@]}"
}

wrapped() {
    spy LD_PRELOAD="$BATS_FILE_TMPDIR/nvgen.out/libblas.nvgen.so:$BATS_FILE_TMPDIR/lapack/liblapack.nvgen.so" "$@"
}

@test "the declarations of the BLAS and LAPACK agree with the installed headers and library" {
    prints "" "$PYTHON" -B "$CASES/rules/places.py" "$ROOT/examples/rules"
    nm -D --defined-only "$(cc -print-file-name=libblas.so)" | awk '$2 == "T" { print $3 }' | grep -vE 'sub_$|xerbla|lsame|cabs1' | sort >exported
    jq -r '.functions[] | select(.status == "wrapped") | .symbols[]' "$BATS_FILE_TMPDIR"/nvgen.out/*.json | sort >declared
    [ "$(wc -l <exported)" -gt 250 ]
    prints "" comm -23 exported declared
}

@test "Fortran gets the same results and errors from the BLAS and LAPACK, with either width of integer" {
    gfortran "$CASES/rules/solve.f90" -llapack -lblas -o narrow
    gfortran -fdefault-integer-8 "$CASES/rules/solve.f90" -llapack64 -lblas64 -o wide
    for app in ./narrow ./wide; do
        prints "$($app)" wrapped NVGEN_DEPTH=1 $app
        same "$(shape | sed 's/()/\n/g')" "blas::dgemm(m=3, n=4, k=5)
blas::dgemm(m=3, n=3, k=5)
blas::dtrsm(m=3, n=4)
blas::cdotu
blas::zdotc
blas::scnrm2
blas::idamax
lapack::dlange
lapack::dsyev(n=3)
lapack::dsyev(n=3)
lapack::dgesv(n=3, nrhs=4)
blas::dgemm(m=-3, n=4, k=5)"
    done
    has "$(./narrow)" DGEMM
}

@test "each call's integers are read at the width of the library and symbol that it goes to" {
    cat >main.c <<'END'
#include <dlfcn.h>
int main(int argc, char **argv) {
    for (int round = 0; round < 2; round++)
        for (int i = 1; i < argc; i++)
            if (((int (*)(void))dlsym(dlopen(argv[i], RTLD_NOW), "call"))()) return i;
}
END
    # What lies beside a narrow integer, or above it in its register, is not zero.
    cat >plugin.c <<'END'
#ifdef LIBRARY
long F(char *a, char *b, T *m, T *n, T *k) { return *m; }
long C(int layout, int a, int b, T m, T n, T k) { return m; }
#else
long F(char *, char *, T *, T *, T *), C(int, int, int, long, long, long);
int call(void) {
    long big = 5000000000;
    T sizes[] = {(T)big, 2, 3, 4};
    return F("N", "N", sizes, sizes + 1, sizes + 2) != (T)big || C(0, 0, 0, big, 2, 3) != (T)big;
}
#endif
END
    plugins=() expected=
    while read -r library type fortran c m; do
        cc -shared -fPIC -DT="$type" -DF="$fortran" -DC="$c" -DLIBRARY plugin.c -Wl,-soname,"$library" -o "$library"
        cc -shared -fPIC -DT="$type" -DF="$fortran" -DC="$c" plugin.c "./$library" -o "uses-$library"
        plugins+=("./uses-$library")
        expected+="blas::dgemm(m=$m, n=2, k=3)()blas::cblas_dgemm(m=$m, n=2, k=3)()"
    done <<'END'
libblas.so.9 int dgemm_ cblas_dgemm 705032704
libblas64.so.9 long dgemm_ cblas_dgemm 5000000000
libmkl_intel_ilp64.so long dgemm_ cblas_dgemm 5000000000
libopenblas.so.9 long dgemm_64_ cblas_dgemm64_ 5000000000
libcblas.so.9 long dgemm_64_ cblas_dgemm_64 5000000000
libscipy_openblas-a64.so int scipy_dgemm_ scipy_cblas_dgemm 705032704
libscipy_openblas64_-a.so long scipy_dgemm_64_ scipy_cblas_dgemm64_ 5000000000
END
    cc main.c -o app
    wrapped ./app "${plugins[@]}"
    same "$(shape)" "$expected$expected"
}

@test "a routine's first 32 shapes are exact in its name, later ones are rounded, and the payload is exact" {
    cat >main.c <<'END'
#include <cblas.h>
#include <lapacke.h>
int main(void) {
    static double a[1], b[1002], one = 1;
    for (int i = 0; i <= 1000; i++) cblas_dtrmm(CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasUnit, i % 1000 + 3, 1, 1, a, 1, b, 1002);
    cblas_dtrmm(CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasUnit, 30, 1, 1, a, 1, b, 1000);
    return LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'U', 1, &one, 1);
}
END
    cc main.c -llapacke -lblas -o app
    wrapped ./app
    same "$(fields blas::cblas_dtrmm | tr ';' '\n' | uniq | sed 's/m=//; s/, n=1//' | paste -sd' ')" \
        "$(seq -s' ' 3 34) 33..64 65..128 129..256 257..512 513..1024 3 30"
    has "$(shape)" "lapack::LAPACKE_dpotrf(n=1)(lapack::dpotrf(n=1)("
    [ ! -e "$NVTX/nvtx3/nvToolsExtPayload.h" ] || has "$(grep -F 'cblas_dtrmm(m=513..1024' spy.log)" "m=777 n=1"
}

@test "FFTW's transforms show their plan's size in each precision, and a plan or an array is one span" {
    cat >main.c <<'END'
#include <fftw3.h>
#include <stdio.h>
#define RUN(p, ...) { \
        p##_complex *a = p##_alloc_complex(120); \
        p##_plan plan = p##_plan_##__VA_ARGS__; \
        for (int i = 0; i < 120; i++) a[i][0] = i, a[i][1] = 1; \
        p##_execute(plan), printf("%g\n", (double)a[1][1]), p##_destroy_plan(plan), p##_free(a); }
int main(void) {
    RUN(fftw, dft_3d(2, 3, 4, a, a, FFTW_FORWARD, FFTW_ESTIMATE))
    RUN(fftwf, many_dft(1, (int[]){12}, 10, a, 0, 1, 12, a, 0, 1, 12, FFTW_FORWARD, FFTW_ESTIMATE))
    RUN(fftwl, guru64_dft(2, (fftw_iodim64[]){{5, 1, 1}, {6, 5, 5}}, 1, &(fftw_iodim64){4, 30, 30}, a, a, FFTW_FORWARD, FFTW_ESTIMATE))
    RUN(fftwq, dft_r2c_1d(50, a[0], a, FFTW_ESTIMATE))
    fftw_destroy_plan(0);
    return fftw_plan_dft(-1, 0, 0, 0, FFTW_FORWARD, FFTW_ESTIMATE) != 0;
}
END
    cc main.c -lfftw3 -lfftw3f -lfftw3l -lfftw3q -o app
    prints "$(./app)" spy nvgen run --cflags -O0 --show --rules fftw -- ./app
    same "$(fields 'fftw::.*execute')" "points=24, batch=1;points=12, batch=10;points=30, batch=4;points=50, batch=1"
    same "$(count fftw::plan) $(count fftw::memory)" "4 4"
    balanced
    printf 'integer(8) p\ncomplex(8) a(9)\na = 1\ncall dfftw_plan_dft_1d(p, 9, a, a, -1, 64)\ncall dfftw_execute_dft(p, a, a)\nprint *, a\nend\n' >main.f90
    gfortran main.f90 -lfftw3 -o app
    prints "$(./app)" spy nvgen run --cflags -O0 --show --rules fftw -- ./app
    same "$(fields fftw::dfftw_execute_dft)" "points=9, batch=1"
}

@test "HDF5's reads and writes show their bytes, and its identifiers and errors stay as they were" {
    cc "$CASES/rules/hdf5_bytes.c" $(pkg-config --cflags --libs hdf5) -o app
    shows_hdf5_bytes
}

@test "HDF5's header is that of the parallel build, where the program loads that" {
    sed s/libhdf5_serial/libhdf5_mpich_/g "$(cc -print-file-name=libhdf5_serial.so)" >libhdf5.so
    ln -s libhdf5.so libhdf5_mpich_.so.$(readelf -d libhdf5.so | sed -n 's/.*soname.*[.]\([0-9]*\)]/\1/p')
    printf 'Name: h\nDescription: h\nVersion: 1\nCflags: %s\nLibs: -L%s -lhdf5\n' "$(pkg-config --cflags hdf5)" "$PWD" >hdf5-mpich.pc
    export PKG_CONFIG_PATH=$PWD
    cc "$CASES/rules/hdf5_bytes.c" $(pkg-config --cflags --libs hdf5-mpich) -o app
    shows_hdf5_bytes
}

@test "MPI's calls show their bytes, and what MPI ignores is not read" {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm_rsh_agent='' OMPI_MCA_btl=self,vader
    mpicc -w "$CASES/rules/mpi_bytes.c" -o app
    shows_mpi_bytes mpirun --oversubscribe
}

@test "cuSPARSE's and cuFFT's calls show the sizes that their descriptor or plan was made with" {
    need_cuda
    echo 'int cufftPlan2d(int *plan) { return *plan = 1, 0; } int cufftExecC2C(void) { return 0; } int cufftDestroy(void) { return 0; }' >mock.c
    cat >main.c <<'END'
#include <cufft.h>
#include <cusparse.h>
int main(void) {
    static float room[64];
    cusparseSpMatDescr_t a;
    cufftHandle plan;
    if (cusparseCreateCsr(&a, 4, 5, 6, room, room, room, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F)) return 1;
    cusparseSpMV(0, 0, room, a, 0, room, 0, CUDA_R_32F, 0, 0);
    cusparseSpMV(0, 0, room, 0, 0, room, 0, CUDA_R_32F, 0, 0);
    return cusparseDestroySpMat(a) || cufftPlan2d(&plan, 8, 9, CUFFT_C2C) || cufftExecC2C(plan, 0, 0, 1) || cufftDestroy(plan);
}
END
    cc -shared -fPIC mock.c -o libmock.so
    cc -w -I"$CUDA/include" main.c -L. -lmock -L"$CUDA/lib64" -lcusparse -o app
    spy nvgen run --cflags -O0 --show --rules cusparse --rules cufft -- ./app
    same "$(fields 'cusparse::SpMV|cufft::ExecC2C')" "nnz=6, rows=4, cols=5;nnz=-1, rows=-1, cols=-1;points=72, batch=1"
    same "$(count cusparse::descriptor) $(count cufft::plan)" "1 1"
    balanced
}
