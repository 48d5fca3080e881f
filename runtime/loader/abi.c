#include "loader/abi.h"

#include "core/support.h"
#include "loader/object.h"

struct check {
    struct nvgen_library_2 *library;
    const char *symbol;
};

static const char *next_text(const char *text)
{
    return nvgen_past(text, text) + 1;
}

static int check_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const struct check *check = context;
    struct nvgen_object object;
    if (!nvgen_object_open(&object, info))
        return false;
    const char *name = nvgen_object_name(&object), *expected = NULL;
    for (const char *stem = check->library->sonames, *soname; *stem; stem = next_text(soname)) {
        soname = next_text(stem);
        if (nvgen_same_text(name, soname))
            return false;
        if (!expected && nvgen_past(name, stem))
            expected = soname;
    }
    if (!expected || nvgen_object_is_wrappers(&object) ||
        !nvgen_object_definitions(&object, check->symbol).count)
        return false;
    if (!check->library->warned)
        nvgen_warn("%s is loaded, but the header goes with %s; its calls get ranges, but no "
                   "arguments or spans. Name its own header and library with --pkg, or with -I "
                   "and -L",
                   object.path, expected);
    return check->library->warned = true;
}

bool nvgen_has_other_abi(const struct nvgen_parts *parts, const char *symbol)
{
    struct nvgen_library_2 *library = (struct nvgen_library_2 *)parts->library;
    return parts->about->revision && *library->sonames &&
           dl_iterate_phdr(check_object, &(struct check){library, symbol});
}
