/* For fftw.rules, after fftw3.h. */
#include "helpers.h"

/* fftw3.h declares quadruple precision for gcc alone. */
#if defined(__clang__) && defined(__x86_64__) && __GNUC__ * 100 + __GNUC_MINOR__ < 406
FFTW_DEFINE_API(FFTW_MANGLE_QUAD, __float128, fftwq_complex)
#endif

/* Fortran's older interface plans through the C functions, but executes without them. */
#define FORTRAN(name) name(void *const *plan, ...) __asm__(#name "_")
#define EXECUTES(p)                                                                                \
    FORTRAN(p##fftw_execute), FORTRAN(p##fftw_execute_dft), FORTRAN(p##fftw_execute_dft_r2c),      \
        FORTRAN(p##fftw_execute_dft_c2r), FORTRAN(p##fftw_execute_r2r),                            \
        FORTRAN(p##fftw_execute_split_dft), FORTRAN(p##fftw_execute_split_dft_r2c),                \
        FORTRAN(p##fftw_execute_split_dft_c2r)
void EXECUTES(d), EXECUTES(s), EXECUTES(l);

/* The simple planners call the more general ones, and only the outermost begins the plan's span. */
#define PLANNED(plan, points, batch)                                                               \
    ((plan) && NOTE(plan, POINTS, points) && NOTE(plan, BATCH, batch) &&                           \
     !(IN_PLANNER("dft") || IN_PLANNER("dft_r2c") || IN_PLANNER("dft_c2r") || IN_PLANNER("r2r")))
#define IN_PLANNER(kind)                                                                           \
    (nvgen_called_by("plan::" kind) || nvgen_called_by("plan::" kind "_1d") ||                     \
     nvgen_called_by("plan::" kind "_2d") || nvgen_called_by("plan::" kind "_3d"))
