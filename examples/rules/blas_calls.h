/* For blas.rules: the BLAS, as Fortran and C call it. These declarations are for wrappers alone. */
#include "linear_algebra.h"

#define VECTOR(name, sizes) FORTRAN(name, 0, sizes), IN_C(cblas_##name, 0, sizes)
#define MATRIX(name, skipped, sizes)                                                               \
    FORTRAN(name, skipped, sizes), WITH_LAYOUT(cblas_##name, skipped, sizes)

/* Some compilers pass a complex result's address first, so Fortran's n has no certain place. */
#define COMPLEX_DOT(name, sizes) FORTRAN(name, 0, NO_SIZES), IN_C(cblas_##name##_sub, 0, sizes)

void SDCZ(VECTOR, axpy, N), SDCZ(VECTOR, axpby, N), SDCZ(VECTOR, copy, N), SDCZ(VECTOR, swap, N),
    SDCZ(VECTOR, scal, N), VECTOR(csscal, N), VECTOR(zdscal, N);
void SD(VECTOR, dot, N), VECTOR(dsdot, N), VECTOR(sdsdot, N), CZ(COMPLEX_DOT, dotc, N),
    CZ(COMPLEX_DOT, dotu, N);
void SD(VECTOR, nrm2, N), VECTOR(scnrm2, N), VECTOR(dznrm2, N), SD(VECTOR, asum, N),
    VECTOR(scasum, N), VECTOR(dzasum, N);
void VECTOR(isamax, N), VECTOR(idamax, N), VECTOR(icamax, N), VECTOR(izamax, N);
void SD(VECTOR, rot, N), VECTOR(csrot, N), VECTOR(zdrot, N), SD(VECTOR, rotm, N),
    SDCZ(VECTOR, rotg, NO_SIZES), SD(VECTOR, rotmg, NO_SIZES);

void SDCZ(MATRIX, gemv, 1, M_N), SDCZ(MATRIX, gbmv, 1, M_N_KL_KU), SD(MATRIX, ger, 0, M_N),
    CZ(MATRIX, gerc, 0, M_N), CZ(MATRIX, geru, 0, M_N);
void SD(MATRIX, symv, 1, N), SD(MATRIX, spmv, 1, N), SD(MATRIX, sbmv, 1, N_K),
    SD(MATRIX, syr, 1, N), SD(MATRIX, spr, 1, N), SD(MATRIX, syr2, 1, N), SD(MATRIX, spr2, 1, N);
void CZ(MATRIX, hemv, 1, N), CZ(MATRIX, hpmv, 1, N), CZ(MATRIX, hbmv, 1, N_K),
    CZ(MATRIX, her, 1, N), CZ(MATRIX, hpr, 1, N), CZ(MATRIX, her2, 1, N), CZ(MATRIX, hpr2, 1, N);
void SDCZ(MATRIX, trmv, 3, N), SDCZ(MATRIX, tpmv, 3, N), SDCZ(MATRIX, tbmv, 3, N_K),
    SDCZ(MATRIX, trsv, 3, N), SDCZ(MATRIX, tpsv, 3, N), SDCZ(MATRIX, tbsv, 3, N_K);

void SDCZ(MATRIX, gemm, 2, M_N_K), CZ(MATRIX, gemm3m, 2, M_N_K), SDCZ(MATRIX, gemmt, 3, N_K),
    SDCZ(MATRIX, gemmtr, 3, N_K);
void SDCZ(MATRIX, symm, 2, M_N), SDCZ(MATRIX, syrk, 2, N_K), SDCZ(MATRIX, syr2k, 2, N_K);
void CZ(MATRIX, hemm, 2, M_N), CZ(MATRIX, herk, 2, N_K), CZ(MATRIX, her2k, 2, N_K);
void SDCZ(MATRIX, trmm, 4, M_N), SDCZ(MATRIX, trsm, 4, M_N);
