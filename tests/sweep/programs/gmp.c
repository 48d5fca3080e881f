#include <gmp.h>

int main(void)
{
    mpz_t number, root;
    mpz_inits(number, root, NULL);
    for (unsigned long n = 20; n < 60; n += 10) {
        mpz_fac_ui(number, n);
        mpz_neg(number, number);
        mpz_abs(number, number);
        mpz_sqrt(root, number);
        gmp_printf("%Zd %g\n", number, mpz_get_d(root));
    }
    mpz_clears(number, root, NULL);
}
