// nvgen: file name=Geo
#ifndef GEO_H
#define GEO_H

typedef struct geo_mesh geo_mesh;

// nvgen: scoped level=user
geo_mesh *geo_mesh_create(int cells);
// nvgen: scoped
int geo_mesh_refine(geo_mesh *mesh, int levels);
// nvgen: scoped
void geo_mesh_split(geo_mesh *mesh);
// nvgen: unique domain=Solver category=math color=#102030
double geo_solve(const geo_mesh *mesh);
// nvgen: mark
int geo_tick(int step);
// nvgen: level=internal
int geo_mesh_size(const geo_mesh *mesh);

int geo_version(void);

#endif
