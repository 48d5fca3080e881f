#include "geo.h"

#include <stdio.h>

int main(void)
{
    geo_mesh *mesh = geo_mesh_create(3);
    printf("%d ", geo_mesh_refine(mesh, 2));
    printf("%g ", geo_solve(mesh));
    printf("%d ", geo_tick(1));
    printf("%d %d\n", geo_mesh_size(mesh), geo_version());
    return 0;
}
