/* Calls that a wrapper with no prototype could spoil. With LIBRARY it is the library. */
#include <complex.h>
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#ifndef WIDTH
#define WIDTH 16
#endif

typedef double wide __attribute__((vector_size(WIDTH)));
struct big {
    long words[9];
    float real;
};

wide scale(wide a, wide b);
long double complex turn(long double complex z, long double by);
struct big swap(struct big in, float real);
double sum(int count, ...);
int visit(int (*callback)(int), int n);
void escape(jmp_buf to);
int fail(void);

#ifdef LIBRARY
wide scale(wide a, wide b)
{
    return a * b;
}
long double complex turn(long double complex z, long double by)
{
    return z * I * by;
}
struct big swap(struct big in, float real)
{
    return (struct big){{in.words[8]}, in.real + real};
}
int visit(int (*callback)(int), int n)
{
    return callback(n) + 1;
}
void escape(jmp_buf to)
{
    longjmp(to, 7);
}
int fail(void)
{
    return errno += EDOM;
}

double sum(int count, ...)
{
    va_list list;
    va_start(list, count);
    double total = 0;
    while (count--)
        total += va_arg(list, double);
    va_end(list);
    return total;
}
#else
static int descend(int n)
{
    return n ? visit(descend, n - 1) : 0;
}

int main(void)
{
    enum { LANES = WIDTH / sizeof(double) };
    wide a;
    for (int i = 0; i < LANES; i++)
        a[i] = i + 2;
    for (int call = 0; call < 2; call++)
        a = scale(a, a + 1);
    long double complex z = turn(1.0L / 3 + 2 * I, 3);
    struct big big = swap((struct big){.words[8] = 8, .real = 0.5F}, 2);
    printf("%g %g %La %La %ld %g ", a[0], a[LANES - 1], creall(z), cimagl(z), big.words[0],
           big.real);
    printf("%g ", sum(10, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10.));
    printf("%d ", descend(2));
    jmp_buf back;
    if (!setjmp(back))
        escape(back);
    errno = 1;
    fail();
    printf("%d\n", errno);
}
#endif
