/* The labels of C functions, as docs/annotations.md defines them. */
#include "check.h"

#include "plan/label.h"

static const struct {
    const char *name, *prefix, *handle_types, *expected;
} rows[] = {
    /* The prefix goes, in any letter case, where a word break and a letter follow it. */
    {"geo_solve", "geo", "", "solve"},
    {"geo_solve", "Geo", "", "solve"},
    {"geo_solve", "geo_", "", "solve"},
    {"geo__solve", "geo", "", "solve"},
    {"geoSolve", "geo", "", "Solve"},
    {"GEO_SOLVE", "geo", "", "SOLVE"},
    {"sqlite3Step", "sqlite3", "", "Step"},
    {"geo_\xC3\xA9tat", "geo", "", "\xC3\xA9tat"},
    {"geo_geo_solve", "geo", "", "geo_solve"},
    {"geometry", "geo", "", "geometry"},
    {"GEOSolve", "geo", "", "GEOSolve"},
    {"geo_2d", "geo", "", "geo_2d"},
    {"geo_", "geo", "", "geo_"},
    {"geo", "geo", "", "geo"},
    {"ge", "geo", "", "ge"},
    {"_solve", "", "", "_solve"},
    {"_solve", "_", "", "_solve"},

    /* The class is the longest handle type that starts the rest, up to a word break. */
    {"sqlite3_backup_step", "sqlite3", "sqlite3_backup", "backup::step"},
    {"sqlite3_file_control", "sqlite3", "sqlite3", "file_control"},
    {"cudaStreamCreate", "cuda", "cudaStream_t", "Stream::Create"},
    {"deflate", "zlib", "z_streamp", "deflate"},
    {"mesh_refine", "geo", "mesh_t", "mesh::refine"},
    {"geo_mesh_refine", "geo", "geo_point geo_mesh", "mesh::refine"},
    {"geo_mesh_cell_area", "geo", "geo_mesh geo_mesh_cell", "mesh_cell::area"},
    {"geo_mesh_cell_area", "geo", "geo_mesh_cell geo_mesh", "mesh_cell::area"},
    {"geo_mesh_cell", "geo", "geo_mesh_cell geo_mesh", "mesh::cell"},
    {"geo_mesh_2d", "geo", "geo_mesh", "mesh::2d"},
    {"geo_meshes_join", "geo", "geo_mesh", "meshes_join"},
    {"geo_refine_mesh", "geo", "geo_mesh", "refine_mesh"},
    {"geo_mesh", "geo", "geo_mesh", "mesh"},
    {"geo_mesh_", "geo", "geo_mesh", "mesh_"},
    {"geo_solve", "geo", "_t", "solve"},
};

int main(void)
{
    EACH_ROW (row, rows)
        CHECK_TEXT(c_label(row->name, row->prefix, split(row->handle_types, " ")), row->expected);
    return check_status();
}
