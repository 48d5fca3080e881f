/* Labels and symbols that an earlier manifest had, and this one lacks. */
#include "base/files.h"
#include "check/findings.h"
#include "check/lints.h"
#include "emit/manifest.h"

/* Its label and its phases', or its symbols. */
static strings names_in(const json_t *function, bool labels)
{
    strings names = {0};
    if (labels && get_text(function, "label"))
        push(&names, get_text(function, "label"));
    const json_t *name;
    size_t index;
    json_array_foreach (json_object_get(function, labels ? "phases" : "symbols"), index, name)
        if (json_is_string(name))
            push(&names, json_string_value(name));
    return names;
}

static void compare(plans list, const json_t *manifest, const char *path, bool labels)
{
    const json_t *earlier = json_object_get(manifest, "functions");
    struct map known = {0}, now_called = {0};
    const json_t *function;
    size_t index;
    each (plan, list) {
        const json_t *functions = json_object_get(make_manifest(*plan), "functions");
        json_array_foreach (functions, index, function) {
            strings names = names_in(function, labels);
            each (name, names)
                map_add(&known, *name);
            if (labels && get_text(function, "label"))
                *map_slot(&now_called, get_text(function, "name")) =
                    (void *)get_text(function, "label");
        }
    }
    json_array_foreach (earlier, index, function) {
        strings names = names_in(function, labels);
        const char *owner = get_text(function, "name") ? get_text(function, "name") : "";
        const char *instead = map_get(&now_called, owner);
        each (name, names)
            if (map_add(&known, *name))
                add_finding(
                    "baseline", (struct place){.file = path}, labels ? *name : NULL, NULL,
                    format("the %s %s of '%s' is gone%s; bring it back, or renew the baseline",
                           labels ? "label" : "symbol", printable(*name), printable(owner),
                           instead ? format(" (the function is now %s)", printable(instead)) : ""));
    }
}

void check_baseline(plans list, const char *path)
{
    static const char advice[] = "'nvgen list --json' prints a manifest";
    const json_t *manifest = read_json(path, advice);
    const json_t *functions = json_object_get(manifest, "functions");
    if (!manifest)
        return;
    if (json_integer_value(json_object_get(manifest, "format")) > MANIFEST_FORMAT)
        error_at((struct place){.file = path}, "this manifest has a newer format; update nvgen");
    else if (!json_is_array(functions))
        error_at((struct place){.file = path}, "this is no manifest; %s", advice);
    for (int labels = 1; labels >= 0; labels--)
        compare(list, manifest, path, labels);
}
