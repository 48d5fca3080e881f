/* cuRAND's host generator, which needs no GPU. */
#include <curand.h>
#include <stdio.h>

enum { COUNT = 100000 };

int main(void)
{
    static float numbers[COUNT];
    curandGenerator_t generator;
    if (curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT) ||
        curandSetPseudoRandomGeneratorSeed(generator, 42))
        return 1;
    for (int batch = 0; batch < 3; batch++) {
        if (curandGenerateUniform(generator, numbers, COUNT))
            return 1;
        printf("%.9f %.9f\n", numbers[0], numbers[COUNT - 1]);
    }
    return curandDestroyGenerator(generator);
}
