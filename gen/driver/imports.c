#include "driver/imports.h"

#include "base/files.h"
#include "driver/facts.h"

module_lines module_lines_of(const char *path)
{
    buffer text;
    bool may_have_any = read_file(path, &text) &&
                        (mentions(text_of(text), "module") || mentions(text_of(text), "import"));
    return may_have_any ? load_parser()->sketch(real_path(path))->modules : (module_lines){0};
}

/* Its name is empty if there is none. */
static struct module_line declaration_in(module_lines lines)
{
    each (line, lines)
        if (!line->imports && *line->name)
            return *line;
    return (struct module_line){.name = ""};
}

struct map find_modules(struct parse_request *request)
{
    struct map modules = {0};
    each (file, request->files) {
        if (!is_source_name(*file) || equal(extension_of(*file), "c"))
            continue;
        module_lines lines = module_lines_of(*file);
        struct module_line own = declaration_in(lines);
        if (*own.name && !request->bodies)
            error("'%s' is a module unit, which no wrapper can include; use --mode overlay", *file);
        else if (*own.name && !is_module_unit(lines))
            error(
                "'%s' has no place for the guards' header; make 'module;' its first line, outside "
                "any #if, or leave it out of the FILEs",
                *file);
        if (lines.count && request->bodies)
            push(&request->module_files, real_path(*file));
        if (own.exports || strchr(own.name, ':'))
            *map_slot(&modules, own.name) = (void *)file;
    }
    return modules;
}

/* An implementation's declaration imports its interface. */
void add_with_imports(struct parse_request *source, const struct parse_request *whole, size_t index,
                      const struct map *modules, struct map *seen)
{
    const char *path = whole->files.items[index];
    if (!map_add(seen, path))
        return;
    module_lines lines = whole->module_files.count ? module_lines_of(path) : (module_lines){0};
    const char *own = declaration_in(lines).name;
    each (line, lines) {
        const char *name = *line->name == ':'
                               ? format("%.*s%s", (int)strcspn(own, ":"), own, line->name)
                               : line->name;
        const char *const *file = map_get(modules, name);
        if (file)
            add_with_imports(source, whole, (size_t)(file - whole->files.items), modules, seen);
        else if (equal(name, "std") || equal(name, "std.compat"))
            push_all(&source->flags, STRINGS("-include", "bits/stdc++.h"));
        else if (!line->imports && equal(name, own))
            warning_at((struct place){.file = path},
                       "no FILE has the interface of module '%s'; name its source too", own);
    }
    push(&source->files, path);
    push(&source->includes, whole->includes.items[index]);
}
