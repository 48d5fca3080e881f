#include "odd.h"

#include <stdio.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define PAIRS_2 1, 2.5, 3, 4.25
#define PAIRS_10 PAIRS_2, PAIRS_2, PAIRS_2, PAIRS_2, PAIRS_2
#define PAIRS_50 PAIRS_10, PAIRS_10, PAIRS_10, PAIRS_10, PAIRS_10
#define PAIRS_200 PAIRS_50, PAIRS_50, PAIRS_50, PAIRS_50
#define SHOW(value) printf("%s = %.20Lg\n", #value, (long double)(value))

static int add_letter(int value, const char *text)
{
    return value + text[1];
}
static int negate(int value)
{
    return -value;
}

static int through_list(int count, ...)
{
    va_list list;
    va_start(list, count);
    int result = odd_va_list(count, list);
    va_end(list);
    return result;
}

static void show_complex(long double _Complex value)
{
    SHOW(__real__ value);
    SHOW(__imag__ value);
}

static void call_each(void)
{
    int a = 1, b = 2, grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    double square[2][2] = {{1, 2}, {3, 4}};
    SHOW(odd_callback(add_letter, 1));
    SHOW(odd_function_parameter(negate));
    SHOW(odd_gives_function(1)(21));
    SHOW((*odd_gives_array())[2]);
    SHOW(odd_arrays(grid[0], grid[1], grid, &grid[1]));
    SHOW(odd_variable_arrays(2, square[0], square));
    SHOW(odd_star_array(2, square));
    SHOW(through_list(3, 1, 2, 3));
    SHOW(odd_restrict(&a, &b));
    show_complex(odd_complex(__builtin_complex(1.0, 2.0), __builtin_complex(3.0F, 4.0F)));
    show_complex(odd_long_complex(__builtin_complex(1.0L / 3, 2.0L)));
    SHOW(odd_long_double(1, 3, 1e-18L));
    SHOW(odd_vector((four){1, 2, 3, 4}, (four){5, 6, 7, 8})[3]);
    SHOW(odd_unnamed(1, 2, 3));
    SHOW(odd_local_names(1, 10, 100, 1000, 10000));
    SHOW(odd_shadows_type(4).y);
    SHOW(odd_big((struct big){{1, 2, 3, 4, 5, 6, 7, 8, 9}}, 5).values[8]);
    SHOW(odd_union((union either){.whole = 5}, LEFT, true, -100).whole);
    SHOW(odd_many(1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4, 5, 6, 7, 8, 9, -3));
    SHOW(odd_wide_integer(1L << 40) >> 64);
    SHOW(odd_macro(1));
    SHOW(odd_macro_parameter(later));
    SHOW(odd_deprecated());
    SHOW(odd_no_prototype(3, 4.0));
    SHOW(odd_renamed(1));
    SHOW(odd_by_typedef(1));
    SHOW(odd_first());
    SHOW(odd_second());
    SHOW(*odd_text("ab"));
    SHOW(odd_variadic(200, PAIRS_200));
    SHOW(odd_variadic_long(10, PAIRS_10));
    SHOW(odd_variadic_big(10, PAIRS_10).values[8]);
    SHOW(odd_variadic_point(10, PAIRS_10).y);
    show_complex(odd_variadic_complex(10, PAIRS_10));
}

/* A first call takes another way than later ones. */
int main(void)
{
    call_each();
    call_each();
    return 0;
}
