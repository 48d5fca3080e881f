#include "geo.h"

struct geo_mesh {
    int cells;
};

geo_mesh *geo_mesh_create(int cells)
{
    static geo_mesh mesh;
    mesh.cells = cells;
    return &mesh;
}

void geo_mesh_split(geo_mesh *mesh)
{
    mesh->cells *= 2;
}

int geo_mesh_refine(geo_mesh *mesh, int levels)
{
    while (levels--)
        geo_mesh_split(mesh);
    return mesh->cells;
}

double geo_solve(const geo_mesh *mesh)
{
    return mesh->cells / 8.0;
}

int geo_tick(int step)
{
    return step + 1;
}

int geo_mesh_size(const geo_mesh *mesh)
{
    return mesh->cells;
}

int geo_version(void)
{
    return 7;
}
