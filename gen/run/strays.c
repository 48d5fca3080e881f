#include "run/strays.h"

#include "base/text.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *open_proc(long pid, const char *name)
{
    char path[320];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    return fopen(path, "re");
}

/* A program that sets its title writes over these strings, and so shows nothing. */
static bool lacks_tool(long pid)
{
    FILE *in = open_proc(pid, "environ");
    char *entry = NULL;
    size_t size;
    bool lacks = in;
    while (lacks && getdelim(&entry, &size, '\0', in) > 0)
        lacks = strchr(entry, '=') && !starts_with(entry, TOOL_VARIABLE "=");
    free(entry);
    if (in)
        fclose(in);
    return lacks;
}

/* Empty in a process that is ending, or in the middle of exec. So is its environment. */
static bool read_program(long pid, char *name, size_t size)
{
    FILE *in = open_proc(pid, "cmdline");
    name[in ? fread(name, 1, size - 1, in) : 0] = '\0';
    if (in)
        fclose(in);
    return *name;
}

static void look_at(long pid, struct map *known, strings *found)
{
    char name[256];
    if (!lacks_tool(pid) || !read_program(pid, name, sizeof name) || !lacks_tool(pid) ||
        !read_program(pid, name, sizeof name) || map_get(known, name))
        return;
    map_add(known, copy(name));
    const char *slash = strrchr(name, '/');
    push(found,
         format("%s was started without nvgen's environment", printable(slash ? slash + 1 : name)));
}

void find_strays(long pid, struct map *known, strings *found)
{
    look_at(pid, known, found);
    char path[288], *word = NULL;
    size_t size;
    snprintf(path, sizeof path, "/proc/%ld/task", pid);
    DIR *threads = opendir(path);
    for (const struct dirent *thread; threads && (thread = readdir(threads));) {
        snprintf(path, sizeof path, "task/%s/children", thread->d_name);
        FILE *children = open_proc(pid, path);
        while (children && getdelim(&word, &size, ' ', children) > 0)
            find_strays(strtol(word, NULL, 10), known, found);
        if (children)
            fclose(children);
    }
    free(word);
    if (threads)
        closedir(threads);
}
