/* One function for each way that C can make a declaration hard to repeat. */
#include <stdarg.h>
#include <stdbool.h>

typedef float four __attribute__((vector_size(16)));
typedef int handler(int);
typedef struct {
    double x, y;
} point;
struct big {
    long values[9];
};
union either {
    int whole;
    float part;
};
enum side { LEFT = -1, RIGHT = 1 };

int odd_callback(int (*apply)(int, const char *), int value);
int odd_function_parameter(int apply(int));
int (*odd_gives_function(int which))(int);
int (*odd_gives_array(void))[3];
int odd_arrays(const int plain[], const int sized[static 2], int grid[2][3], int (*row)[3]);
double odd_variable_arrays(int n, const double line[n], double square[n][n]);
double odd_star_array(int n, double square[*][*]);
int odd_va_list(int count, va_list list);
int odd_restrict(int *restrict a, const int *const restrict b);
double _Complex odd_complex(double _Complex a, float _Complex b);
long double _Complex odd_long_complex(long double _Complex a);
long double odd_long_double(long double a, int b, long double c);
four odd_vector(four a, float __attribute__((vector_size(16))) b);
int odd_unnamed(int, char, double);
int odd_local_names(int result, int nvgen_result, int nvgen_real, int site, int nvgen_argument2);
point odd_shadows_type(int point);
struct big odd_big(struct big a, int b);
union either odd_union(union either a, enum side side, bool flag, signed char small);
long odd_many(long a, long b, long c, long d, long e, long f, long g, long h, double i, double j,
              double k, double l, double m, double n, double o, double p, float q, short r);
__extension__ __int128 odd_wide_integer(__int128 a);
int odd_macro(int a);
#define odd_macro(a) odd_macro((a) + 1)
int odd_macro_parameter(int later);
#define later 5
__attribute__((deprecated)) int odd_deprecated(void);
int odd_no_prototype();
int odd_renamed(int a);
int odd_renamed(int a) __asm__("odd_renamed_v2");
handler odd_by_typedef;
int odd_first(void), odd_second(void);
__attribute__((warn_unused_result, nonnull)) const char *odd_text(const char *text);
double odd_variadic(int count, ...);
long double odd_variadic_long(int count, ...);
struct big odd_variadic_big(int count, ...);
point odd_variadic_point(int count, ...);
long double _Complex odd_variadic_complex(int count, ...);
