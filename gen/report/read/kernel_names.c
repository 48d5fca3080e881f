#include "report/read/kernel_names.h"

#include "base/text.h"

static const char *function_of(const char *name)
{
    name += starts_with(name, "void ") ? strlen("void ") : 0;
    size_t length = strcspn(name, "<(");
    return intern(length ? copy_bytes(name, length) : name);
}

struct map short_kernel_names(strings names)
{
    struct map owners = {0}, short_names = {0};
    each (name, names) {
        void **owner = map_slot(&owners, function_of(*name));
        *owner = !*owner || equal(*owner, *name) ? (void *)*name : "";
    }
    each (name, names) {
        const char *function = function_of(*name);
        *map_slot(&short_names, *name) =
            (void *)(equal(map_get(&owners, function), *name) ? function : intern(*name));
    }
    return short_names;
}

bool is_nccl_kernel(const char *name)
{
    return starts_with(function_of(name), "nccl");
}
