#include "geo.h"

#include <stdlib.h>

struct geo_mesh {
    int cells;
    double *edges; /* each cell's right one; null while there is one cell */
};

static double edge(const geo_mesh *mesh, int index)
{
    return index < 0 ? 0 : mesh->edges ? mesh->edges[index] : 1;
}

static double middle(const geo_mesh *mesh, int cell)
{
    return (edge(mesh, cell - 1) + edge(mesh, cell)) / 2;
}

geo_mesh *geo_mesh_create(void)
{
    geo_mesh *mesh = malloc(sizeof *mesh);
    if (mesh)
        *mesh = (geo_mesh){1, NULL};
    return mesh;
}

int geo_mesh_refine(geo_mesh *mesh, int levels)
{
    for (; levels > 0; levels--) {
        double *edges = calloc(2 * (size_t)mesh->cells, sizeof *edges);
        if (!edges)
            return -1;
        for (int cell = 0; cell < mesh->cells; cell++) {
            edges[2 * cell] = middle(mesh, cell);
            edges[2 * cell + 1] = edge(mesh, cell);
        }
        free(mesh->edges);
        mesh->edges = edges;
        mesh->cells *= 2;
    }
    return mesh->cells;
}

double geo_mesh_integrate(const geo_mesh *mesh, double (*function)(double))
{
    double sum = 0;
    for (int cell = 0; cell < mesh->cells; cell++)
        sum += function(middle(mesh, cell)) * (edge(mesh, cell) - edge(mesh, cell - 1));
    return sum;
}

void geo_mesh_destroy(geo_mesh *mesh)
{
    free(mesh->edges);
    free(mesh);
}
