/* From a library's symbols to names, and from those to labels. */
#include "check.h"

#include "driver/exports.h"
#include "elf/names.h"
#include "plan/plan.h"

static const struct {
    const char *symbol, *expected; /* its scopes, its name and its parameters */
} spellings[] = {
    {"geo_solve", "geo_solve"},
    {"dgemm_", "dgemm"},
    {"__mesh_MOD_refine", "mesh|refine"},
    {"mesh_mp_refine_", "mesh|refine"},
    {"_QMmeshPrefine", "mesh|refine"},
    {"_ZN3geo5solveEPKci", "geo|solve(const char *, int)"},
    {"_ZNK3geo4Mesh4areaEv", "geo|Mesh|area() const"},
    {"_ZN3geo4MeshD2Ev", "geo|Mesh|~Mesh()"},
    {"_ZN3geo4MeshlsEi", "geo|Mesh|operator<<(int)"},
    {"_ZNK3geo4MeshcvbEv", "geo|Mesh|operator bool() const"},
    {"_ZN3geo4GridIdE3getIiEEvT_", "geo|Grid|get(int)"},
    {"_Znonsense", "_Znonsense"},
};

static const char *spell(struct source_name name)
{
    buffer out = {0};
    each (part, name.scopes)
        appendf(&out, "%s|", part->text);
    return format("%s%s%s", text_of(out), name.name, name.parameters ? name.parameters : "");
}

static const struct {
    const char *symbols;  /* those of libgeo.so; a '?' marks a weak one */
    const char *expected; /* each function's label, or its reason */
} libraries[] = {
    {"geo_solve __mesh_MOD_refine", "geo::solve; geo::mesh::refine"},
    /* The library's name replaces an outermost namespace, but no class. */
    {"_ZN3lib5solveEv", "geo::solve"},
    {"_ZNK4mesh4areaEv _ZN4mesh4makeEv", "geo::mesh::area; geo::mesh::make"},
    {"_ZN3geo2v25solveEv", "geo::solve"},
    /* The variants of a constructor are one function. */
    {"_ZN3geo4MeshC1Ev _ZN3geo4MeshC2Ev", "geo::Mesh::Mesh"},
    {"_ZN3geo1fEv ?_ZN3geo1gEv ?_ZN5other1hEv",
     "geo::f; geo::g; another library's inline function or template"},
    {"longjmp", "switches stacks: no wrapper may stand under it"},
};

static const char *labels_of(const char *symbols)
{
    struct symbol_table table = {.target = "x86_64-linux", .has_shared = true};
    strings words = split(symbols, " "), labels = {0};
    each (word, words) {
        const char *name = *word + (**word == '?');
        push(&table.exports, {.name = name,
                              .file = "libgeo.so",
                              .address = table.exports.count,
                              .is_weak = name != *word,
                              .is_shared = true});
        map_value(&table.defined, name, struct definition)->linkable = true;
    }
    struct plan_request request = {.mode = MODE_PRELOAD, .all = true, .library = &table};
    struct unit *unit = (struct unit *)unit_from_exports(&request, false);
    unit->inputs.items[0]->real_path = "/libgeo.so"; /* no such file is there */
    const struct plan *plan = make_plan(unit, &request);
    each (site, plan->sites)
        push(&labels, site->reason ? explain(site->reason) : site->label);
    return join(labels, "; ");
}

int main(void)
{
    EACH_ROW (row, spellings)
        CHECK_TEXT(spell(read_source_name(row->symbol)), row->expected);
    EACH_ROW (row, libraries)
        CHECK_TEXT(labels_of(row->symbols), row->expected);
    CHECK_TEXT(library_name_of("none/libfftw3.so.3.6"), "fftw3");
    CHECK_TEXT(library_name_of("none/libgeo.a"), "geo");
    CHECK_TEXT(library_name_of("none/lib.so"), "lib");
    return check_status();
}
