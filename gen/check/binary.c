/* Wrappers that did not take effect in a linked program. */
#include "base/files.h"
#include "check/findings.h"
#include "check/lints.h"
#include "elf/program.h"
#include "emit/output.h"

struct check {
    const struct plan *plan;
    const struct program *program;
    strings directories;
};

static void report_file(const struct check *check, const char *message)
{
    add_finding("binary", (struct place){.file = check->program->file->path}, NULL, NULL, message);
}

static void report_site(const struct check *check, const struct site *site, const char *message)
{
    add_finding(
        "binary", site->function->place, site->label, NULL,
        format("in '%s', %s %s", check->program->file->path, printable(site->label), message));
}

/* The first of the site's symbols that is in the set, with a prefix. */
static void *find_entry(const struct map *set, const struct site *site, const char *prefix)
{
    each (entry, site->entries) {
        void *found =
            site->reason ? NULL : map_get(set, format("%s%s", prefix, entry->symbol.name));
        if (found)
            return found;
    }
    return NULL;
}

static bool has_any(const struct check *check, const struct map *set, const char *prefix)
{
    each (site, check->plan->sites)
        if (find_entry(set, site, prefix))
            return true;
    return false;
}

/* One that is neither a wrapper, nor a part or a variant of the function itself. */
static const char *direct_caller(const struct check *check, const struct site *site)
{
    each (entry, site->entries) {
        const struct routine *real = map_get(&check->program->routines, entry->symbol.name);
        for (size_t i = 0; real && i < real->callers.count; i++) {
            const char *name = real->callers.items[i]->name;
            name = copy_bytes(name, strcspn(name, "."));
            bool is_own = starts_with(name, "__wrap_");
            each (other, site->entries)
                is_own |= equal(name, other->symbol.name);
            if (!is_own)
                return name;
        }
    }
    return NULL;
}

static void check_link(const struct check *check)
{
    const struct program *program = check->program;
    if (!program->has_symbols) {
        report_file(check, "it is stripped, so its calls cannot be checked; check it before that");
        return;
    }
    if (!has_any(check, &program->routines, "__wrap_")) {
        report_file(check,
                    format("it has no wrapper of %s%s; link it with %s.ldflags, after its objects "
                           "and before the library",
                           check->plan->name,
                           program->has_lto
                               ? ", unless -flto has passed them all by (then use --mode overlay)"
                               : "",
                           check->plan->name));
        return;
    }
    bool is_called = false, reported = false;
    each (site, check->plan->sites) {
        each (entry, site->entries) {
            const struct routine *wrapper =
                map_get(&program->routines, format("__wrap_%s", entry->symbol.name));
            is_called |= wrapper && wrapper->callers.count;
        }
        const char *caller = site->reason ? NULL : direct_caller(check, site);
        if (caller)
            report_site(
                check, site,
                format("is called from '%s' past its wrapper: %s; use --mode overlay, or a shared "
                       "library and --mode preload",
                       caller,
                       program->has_lto ? "-flto resolved the call, or it is within one object"
                                        : "the call is within one object"));
        else if (!find_entry(&program->routines, site, "__wrap_") &&
                 find_entry(&program->imports, site, ""))
            report_site(check, site, "is called, but has no wrapper; link with the present flags");
        reported |= caller != NULL;
    }
    if (!is_called && !reported && has_any(check, &program->routines, ""))
        report_file(check, format("no wrapper of %s is called; if the program uses the library, "
                                  "-flto has inlined the calls: use --mode "
                                  "overlay, or compile the library without -flto",
                                  check->plan->name));
}

/* The first of its libraries that defines a wrapped function. */
static const char *first_definer(const struct check *check)
{
    each (name, check->program->file->linkage.needed) {
        const char *path = find_needed(check->program, *name, check->directories);
        struct symbol_table table = {0};
        if (path)
            read_symbols(&table, path, check->directories);
        if (has_any(check, &table.defined, ""))
            return path;
    }
    return NULL;
}

static bool report_static(const struct check *check)
{
    bool found = false;
    each (site, check->plan->sites)
        if (find_entry(&check->program->routines, site, "")) {
            report_site(
                check, site,
                "is linked statically, where no shared wrapper reaches it; use --mode link");
            found = true;
        }
    return found;
}

static void check_preload(const struct check *check)
{
    if (!report_static(check) && !has_any(check, &check->program->imports, "") &&
        !first_definer(check))
        report_file(check,
                    format("it takes no function of %s from a shared library; if it is linked "
                           "statically, use --mode link",
                           check->plan->name));
}

static void check_ship(const struct check *check)
{
    const char *object = shared_object_name(check->plan->name), *path = first_definer(check);
    bool is_library = strstr(base_name(real_path(check->program->file->path)), ".so");
    if (!is_library && report_static(check))
        return;
    const struct program *library = is_library || !path ? check->program : read_program(path);
    if (library && !contains(library->file->linkage.filters, object))
        report_file(check, format("'%s' does not name %s; put %s.ldflags on the library's own link",
                                  library->file->path, object, check->plan->name));
    else if (library && !find_needed(library, object, (strings){0}))
        report_file(check, format("%s is not beside '%s'; copy it there, with the runtime", object,
                                  library->file->path));
}

static bool has_guard(const struct program *program, const char *label)
{
    const char *site = format("%c%s", 1, as_utf8(label));
    size_t size = strlen(site) + 1;
    *(char *)site = '\0';
    return memmem(program->file->bytes.items, program->file->bytes.count, site, size);
}

static void check_overlay(const struct check *check)
{
    const struct map *imports = &check->program->imports, *routines = &check->program->routines;
    bool found = false;
    each (site, check->plan->sites) {
        each (phase, site->phases)
            found |= phase->label && has_guard(check->program, phase->label);
        if (site->reason)
            continue;
        bool is_guarded = has_guard(check->program, site->label);
        const struct symbol *symbol = site->function->symbols.items;
        found |= is_guarded || (symbol && map_get(imports, symbol->name));
        if (!is_guarded && symbol && !site->function->is_local && map_get(routines, symbol->name)) {
            report_site(check, site,
                        format("has no guard; compile the copy of '%s', not the original",
                               site->function->body->source->path));
            found = true;
        }
    }
    if (!found)
        report_file(check, format("it has no guard of %s; compile with %s.cflags first",
                                  check->plan->name, check->plan->name));
}

void check_binary(const struct plan *plan, const char *path, strings library_directories)
{
    static void (*const checks[])(const struct check *) = {check_link, check_preload, check_ship,
                                                           check_overlay};
    struct check check = {plan, read_program(path), library_directories};
    if (check.program)
        checks[plan->request->mode](&check);
}
