#include "emit/about.h"

/* With no header, any function that the library's data points to counts as virtual for the plan.
 * But the runtime may replace a pointer only where the program cannot see it. */
static bool is_surely_virtual(const struct plan *plan, const struct site *site,
                              const struct entry *entry)
{
    return plan->unit->library_name
               ? map_get(&plan->request->library->in_virtual_tables, entry->symbol.name) != NULL
               : site->function->is_virtual;
}

struct nvgen_about about_of(const struct plan *plan, const struct site *site,
                            const struct entry *entry)
{
    static const unsigned char kinds[] = {[KIND_SCOPED] = NVGEN_KIND_SCOPED,
                                          [KIND_UNIQUE] = NVGEN_KIND_UNIQUE,
                                          [KIND_MARK] = NVGEN_KIND_MARK};
    static const unsigned char levels[] = {[LEVEL_USER] = NVGEN_LEVEL_USER,
                                           [LEVEL_API] = NVGEN_LEVEL_API,
                                           [LEVEL_INTERNAL] = NVGEN_LEVEL_INTERNAL,
                                           [LEVEL_ALL] = NVGEN_LEVEL_ALL};
    static const unsigned char roles[] = {NVGEN_ROLE_PLAIN, NVGEN_ROLE_LOADER, NVGEN_ROLE_STRUCTOR,
                                          NVGEN_ROLE_ADJUSTOR, NVGEN_ROLE_DESTRUCTOR_ADJUSTOR};
    unsigned char flags = (is_surely_virtual(plan, site, entry) ? NVGEN_IS_VIRTUAL : 0) |
                          (site->settings.pointers == ANSWER_YES ? NVGEN_POINTERS_TOO : 0);
    return (struct nvgen_about){site->settings.color,
                                kinds[site->settings.kind],
                                levels[site->settings.level],
                                roles[entry->symbol.role],
                                flags,
                                symbol_hash(site->function->qualified_name)};
}
