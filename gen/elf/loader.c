#include "elf/loader.h"

#include "base/files.h"
#include "elf/file.h"
#include "host/home.h"
#include "host/process.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* What a file's headers say. It is closed again, so nothing more can be read. */
static const struct elf_file *headers_of(const char *path)
{
    struct elf_file *file = open_elf(path ? path : "");
    close_elf(file);
    return file;
}

static const struct elf_file *own_headers(void)
{
    static const struct elf_file *own;
    return own = own ? own : headers_of(own_program());
}

const char *soname_of(const char *path)
{
    return headers_of(path)->linkage.soname;
}

bool is_elf_object(const char *path)
{
    return headers_of(path)->kind == FILE_OBJECT;
}

bool is_shared_library(const char *path)
{
    const struct elf_file *file = headers_of(path);
    return file->linkage.soname ||
           (file->type == ET_DYN && !file->linkage.loader && !file->linkage.is_pie);
}

/* As ldd asks, and like it with the system's loader and not with one that the file names. The
 * loader takes $ORIGIN from the path as given. */
strings libraries_of(const char *program, const char *library_path)
{
    static const char request[] = "LD_TRACE_LOADED_OBJECTS", arrow[] = " => ";
    const char *loader = own_headers()->linkage.loader;
    strings paths = {0}, command = STRINGS(loader);
    if (!loader || !real_path(program))
        return paths;
    if (library_path)
        push_all(&command, STRINGS("--library-path", library_path));
    push(&command, real_path(program));
    setenv(request, "1", true);
    strings lines = split_lines(ask_tool(command, STDOUT_FILENO));
    unsetenv(request);
    each (line, lines) {
        const char *start = strstr(*line, arrow), *address = strrchr(*line, '(');
        start = start ? start + strlen(arrow) : *line + strspn(*line, "\t");
        const char *path =
            address && address > start ? copy_bytes(start, (size_t)(address - start) - 1) : "";
        if (is_file(path))
            push(&paths, path);
    }
    return paths;
}

const char *why_not_loadable(const char *path)
{
    const struct elf_file *own = own_headers(), *file = headers_of(path);
    if (file->kind == FILE_UNREADABLE)
        return "cannot be read";
    if (file->kind != FILE_OBJECT)
        return "is not an ELF program, nor a script that starts with #!";
    if (file->machine != own->machine || file->is_64_bit != own->is_64_bit)
        return "is built for another architecture than nvgen";
    if (file->type == ET_REL)
        return "is not linked yet";
    if (!file->linkage.loader)
        return "is linked statically, so it loads no library";
    return own->linkage.loader &&
                   equal(base_name(own->linkage.loader), base_name(file->linkage.loader))
               ? NULL
               : "is built for another C library than nvgen";
}

static bool gains_privileges(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
            ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

const char *preload_obstacle(const char *path)
{
    return gains_privileges(path)
               ? "is setuid or setgid, or has capabilities, so the loader ignores LD_PRELOAD"
               : why_not_loadable(path);
}

bool object_holds(const char *path, const char *text)
{
    struct elf_file *file = open_elf(path);
    bool holds = memmem(text_of(file->bytes), file->bytes.count, text, strlen(text));
    close_elf(file);
    return holds;
}
