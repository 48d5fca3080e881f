#include "odd.h"

#undef odd_macro
#undef later

int odd_callback(int (*apply)(int, const char *), int value)
{
    return apply(value, "ab");
}
int odd_function_parameter(int apply(int))
{
    return apply(4);
}
static int twice(int value)
{
    return 2 * value;
}
int (*odd_gives_function(int which))(int)
{
    return which ? twice : 0;
}
int (*odd_gives_array(void))[3]
{
    static int row[3] = {1, 2, 3};
    return &row;
}
int odd_arrays(const int plain[], const int sized[static 2], int grid[2][3], int (*row)[3])
{
    return plain[0] + 10 * sized[1] + 100 * grid[1][2] + 1000 * (*row)[1];
}
double odd_variable_arrays(int n, const double line[n], double square[n][n])
{
    return line[n - 1] + square[n - 1][0];
}
double odd_star_array(int n, double square[n][n])
{
    return square[1][1];
}
int odd_va_list(int count, va_list list)
{
    int sum = 0;
    while (count--)
        sum = 10 * sum + va_arg(list, int);
    return sum;
}
int odd_restrict(int *restrict a, const int *const restrict b)
{
    return *a += *b;
}
double _Complex odd_complex(double _Complex a, float _Complex b)
{
    return a * b;
}
long double _Complex odd_long_complex(long double _Complex a)
{
    return a * a;
}
long double odd_long_double(long double a, int b, long double c)
{
    return a / b + c;
}
four odd_vector(four a, four b)
{
    return a * b;
}
int odd_unnamed(int a, char b, double c)
{
    return a + b * (int)c;
}
int odd_local_names(int a, int b, int c, int d, int e)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e;
}
point odd_shadows_type(int value)
{
    return (point){value, -value};
}
struct big odd_big(struct big a, int b)
{
    a.values[8] += b + a.values[0];
    return a;
}
union either odd_union(union either a, enum side side, bool flag, signed char small)
{
    a.whole += side * (flag + small);
    return a;
}
long odd_many(long a, long b, long c, long d, long e, long f, long g, long h, double i, double j,
              double k, double l, double m, double n, double o, double p, float q, short r)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h +
           (long)(i + 2 * j + 3 * k + 4 * l + 5 * m + 6 * n + 7 * o + 8 * p + 9 * q) * r;
}
__extension__ __int128 odd_wide_integer(__int128 a)
{
    return a * a;
}
int odd_macro(int a)
{
    return a;
}
int odd_macro_parameter(int later)
{
    return -later;
}
int odd_deprecated(void)
{
    return 9;
}
int odd_no_prototype(int a, double b)
{
    return a * (int)b;
}
int odd_renamed(int a)
{
    return a + 2;
}
int odd_by_typedef(int a)
{
    return a + 3;
}
int odd_first(void)
{
    return 1;
}
int odd_second(void)
{
    return 2;
}
const char *odd_text(const char *text)
{
    return text + 1;
}

/* Pairs of an int and a double, each weighted by its place. */
static double weigh(int count, va_list list)
{
    double sum = 0;
    for (int i = 1; i <= count; i++) {
        sum += i * va_arg(list, int);
        sum += i * va_arg(list, double);
    }
    return sum;
}

#define VARIADIC(Result, name, ...)                                                                \
    Result name(int count, ...)                                                                    \
    {                                                                                              \
        va_list list;                                                                              \
        va_start(list, count);                                                                     \
        double sum = weigh(count, list);                                                           \
        va_end(list);                                                                              \
        return __VA_ARGS__;                                                                        \
    }

VARIADIC(double, odd_variadic, sum)
VARIADIC(long double, odd_variadic_long, sum / 3.0L)
VARIADIC(struct big, odd_variadic_big, (struct big){{[0] = count, [8] = (long)sum}})
VARIADIC(point, odd_variadic_point, (point){sum, -count})
VARIADIC(long double _Complex, odd_variadic_complex,
         __builtin_complex(sum / 7.0L, (long double)count))
