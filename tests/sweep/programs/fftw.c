#include <fftw3.h>

#define TRANSFORM(prefix, real)                                                                    \
    do {                                                                                           \
        real in[6] = {1, 2, 4, 8, 16, 32}, out[6];                                                 \
        prefix##_plan plan = prefix##_plan_r2r_1d(6, in, out, FFTW_R2HC, FFTW_ESTIMATE);           \
        prefix##_execute(plan);                                                                    \
        printf("%La %g\n", (long double)out[5], prefix##_estimate_cost(plan));                     \
        prefix##_destroy_plan(plan);                                                               \
    } while (0)

int main(void)
{
    TRANSFORM(fftwf, float);
    TRANSFORM(fftw, double);
    TRANSFORM(fftwl, long double);
}
