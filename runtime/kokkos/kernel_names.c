/* Kokkos calls a kernel that has no label by typeid(Functor).name(), with a slash and the same for
 * its tag if it has one. The C++ runtime that Kokkos itself runs on reads such names.
 *
 * A label may be a valid mangling by chance: "i" is int, and "2nd" is a class called nd. So a name
 * changes only if all of it is read, and it has a scope or template arguments. What that leaves,
 * such as 4Axpy, can be read as it is. */
#include "kokkos/kernel_names.h"

#include "core/table.h"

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

static char *read_class(const char *name, size_t length)
{
    char *mangled = may_be_class(name) ? strndup(name, length) : NULL;
    char *text = mangled ? demangle(mangled, NULL, NULL, NULL) : NULL;
    free(mangled);
    return text;
}

/* The caller frees the result, which is null if the label is to stay. */
static char *read_functor_and_tag(const char *label)
{
    const char *slash = strchr(label, '/');
    char *functor = read_class(label, strcspn(label, "/")), *text = NULL;
    char *tag = functor && slash ? read_class(slash + 1, strlen(slash + 1)) : NULL;
    bool is_read = functor && (tag || !slash);
    if (is_read && (strpbrk(functor, ":<") || (tag && strpbrk(tag, ":<"))) &&
        asprintf(&text, "%s%s%s", functor, tag ? "/" : "", tag ? tag : "") < 0)
        text = NULL;
    free(functor);
    free(tag);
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
