/* Kokkos calls a kernel that has no label by typeid(Functor).name(), with a slash and the same for
 * its tag if it has one. The C++ runtime that Kokkos itself runs on reads such names.
 *
 * A label may be a valid mangling by chance: "i" is int, and "2nd" is a class called nd. So a name
 * changes only if all of it is read, and it either encodes a scope or template arguments, or
 * the program has a type of that name, as for 4Axpy. */
#include "kokkos/kernel_names.h"

#include "core/table.h"
#include "kokkos/type_symbols.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A program has only so many types, so these are never freed. */
struct known_name {
    struct nvgen_entry entry;
    char *text;
};

static char *(*demangle)(const char *, char *, size_t *, int *);
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct nvgen_table table;
static struct nvgen_arena arena;

/* Under Python, the C++ runtime is loaded but not global. */
void kernel_names_start(void)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    demangle = dlsym(library ? library : RTLD_DEFAULT, "__cxa_demangle");
}

/* The name of a class starts with its length, with N if it is nested, or with Z if it is local. */
static bool may_be_class(const char *name)
{
    return *name && strchr("123456789NZ", *name);
}

struct reading {
    char *mangled, *text; /* the second is null unless all of the first was read */
};

static struct reading read_class(const char *name, size_t length)
{
    char *mangled = may_be_class(name) ? strndup(name, length) : NULL;
    return (struct reading){mangled, mangled ? demangle(mangled, NULL, NULL, NULL) : NULL};
}

/* The label "3D:x" would read as a class called D:x. */
static bool has_structure(struct reading name)
{
    return name.text && strpbrk(name.text, ":<") && !strpbrk(name.mangled, ":<");
}

/* The tag may be null. */
static char *join(const char *functor, const char *tag)
{
    char *text;
    return asprintf(&text, "%s%s%s", functor, tag ? "/" : "", tag ? tag : "") < 0 ? NULL : text;
}

/* The caller frees the result, which is null if the label is no mangling. One that is a mangling
 * only by chance gives a copy, so that the search for its type is not repeated. */
static char *read_functor_and_tag(const char *label)
{
    const char *slash = strchr(label, '/');
    struct reading functor = read_class(label, strcspn(label, "/")), tag = {0};
    if (functor.text && slash)
        tag = read_class(slash + 1, strlen(slash + 1));
    char *text = NULL;
    if (functor.text && (tag.text || !slash))
        text = has_structure(functor) || has_structure(tag) || is_name_of_type(functor.mangled)
                   ? join(functor.text, tag.text)
                   : strdup(label);
    free(functor.mangled);
    free(functor.text);
    free(tag.mangled);
    free(tag.text);
    return text;
}

/* Nobody waits for the lock, so the child of a fork cannot hang on it. A name that is not kept is
 * read again at its next launch. */
static bool keep(uint64_t key, char *text)
{
    if (pthread_mutex_trylock(&mutex) != 0)
        return false;
    struct known_name *name = nvgen_table_find(&table, key) ? NULL : malloc(sizeof *name);
    if (name)
        *name = (struct known_name){.entry.key = key, .text = text};
    bool is_kept = name && nvgen_table_add(&table, &name->entry, &arena);
    pthread_mutex_unlock(&mutex);
    if (!is_kept)
        free(name);
    return is_kept;
}

const char *readable_kernel_name(const char *label)
{
    static __thread char *unkept;
    if (!demangle || !may_be_class(label))
        return label;
    uint64_t key = nvgen_key_of_text(0, label);
    struct nvgen_entry *entry = nvgen_table_find(&table, key);
    if (entry)
        return CONTAINER(entry, struct known_name, entry)->text;
    char *text = read_functor_and_tag(label);
    if (text && !keep(key, text)) {
        free(unkept);
        unkept = text;
    }
    return text ? text : label;
}
