#include "loader/abi.h"

#include "core/support.h"
#include "loader/records.h"

struct check {
    struct nvgen_library *library;
    const char *symbol;
};

static const char *next_text(const char *text)
{
    return nvgen_past(text, text) + 1;
}

/* Of the header's sonames, the object's own, or else one that begins like it, or else null. */
static const char *expected_soname(const struct nvgen_library *library, const char *name)
{
    const char *expected = NULL;
    for (const char *stem = library->sonames, *soname; *stem; stem = next_text(soname)) {
        soname = next_text(stem);
        if (nvgen_same_text(name, soname))
            return soname;
        if (!expected && nvgen_past(name, stem))
            expected = soname;
    }
    return expected;
}

bool nvgen_has_own_abi(const struct nvgen_library *library, const struct nvgen_object *object)
{
    const char *name = nvgen_object_name(object), *expected = expected_soname(library, name);
    return expected && nvgen_same_text(name, expected);
}

const char *nvgen_expected_instead_of(const struct nvgen_library *library, const char *soname)
{
    const char *expected = expected_soname(library, soname);
    return expected && !nvgen_same_text(soname, expected) ? expected : NULL;
}

void nvgen_warn_of_abi(struct nvgen_library *library, const char *path, const char *soname)
{
    if (!__atomic_exchange_n(&library->warned, true, __ATOMIC_RELAXED))
        nvgen_warn("%s is loaded, but the header goes with %s; its calls get ranges, but no "
                   "arguments or spans. Name its own header and library with --pkg, or with -I "
                   "and -L",
                   path, nvgen_expected_instead_of(library, soname));
}

static int check_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct check *check = context;
    struct nvgen_object object;
    if (!nvgen_object_open(&object, info) || nvgen_object_holds(info, check->library) ||
        !nvgen_expected_instead_of(check->library, nvgen_object_name(&object)) ||
        !nvgen_object_definitions(&object, check->symbol).count || nvgen_is_filter(&object))
        return false;
    nvgen_warn_of_abi(check->library, object.path, nvgen_object_name(&object));
    return true;
}

bool nvgen_has_other_abi(struct nvgen_library *library, const char *symbol)
{
    return *library->sonames && dl_iterate_phdr(check_object, &(struct check){library, symbol});
}
