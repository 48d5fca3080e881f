#include "geo.h"

#include <stdio.h>

static double pi_integrand(double x)
{
    return 4 / (1 + x * x);
}

int main(void)
{
    geo_mesh *mesh = geo_mesh_create();
    if (!mesh)
        return 1;
    for (int round = 0; round < 6; round++) {
        int cells = geo_mesh_refine(mesh, 3);
        printf("%7d cells: pi is about %.12f\n", cells, geo_mesh_integrate(mesh, pi_integrand));
    }
    geo_mesh_destroy(mesh);
    return 0;
}
