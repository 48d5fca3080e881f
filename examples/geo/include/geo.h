// nvgen: file name=Geo
#ifndef GEO_H
#define GEO_H

typedef struct geo_mesh geo_mesh;

/* A mesh of the unit interval with one cell, or null. */
// nvgen: scoped
geo_mesh *geo_mesh_create(void);

/* Halves each cell, `levels` times over. Returns the number of cells, or -1. */
// nvgen: scoped
int geo_mesh_refine(geo_mesh *mesh, int levels);

/* The integral of `function` by the midpoint rule. */
// nvgen: scoped level=user category=compute
double geo_mesh_integrate(const geo_mesh *mesh, double (*function)(double));

// nvgen: scoped
void geo_mesh_destroy(geo_mesh *mesh);

#endif
