#include "elf/loader.h"

#include "base/files.h"
#include "elf/file.h"
#include "host/conda.h"
#include "host/home.h"
#include "host/process.h"

#include <fcntl.h>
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

static const char *why_not_loadable(const char *path)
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

/* The words of a script's first line; none for any other file. */
static strings interpreter_of(const char *path)
{
    char line[256] = ""; /* as much as Linux reads */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (strings){0};
    bool is_script = read(descriptor, line, sizeof line - 1) > 0 && starts_with(line, "#!");
    close(descriptor);
    strings words =
        is_script ? split_words(copy_bytes(line + 2, strcspn(line + 2, "\r\n"))) : (strings){0};
    each (word, words)
        *word += starts_with(*word, "-S") ? strlen("-S") : 0; /* env's, which may be joined */
    return words;
}

bool is_launcher(const char *path)
{
    static const char names[] =
        " aprun chrt env flux hydra_pmi_proxy ibrun ionice jsrun lrun mpiexec mpirun nice nohup "
        "numactl nvgen orted orterun oshrun prte prted prterun setarch setsid srun stdbuf taskset "
        "time timeout xargs ";
    return is_listed(names, base_name(path), strcspn(base_name(path), "."));
}

/* A launcher may look in the current directory too. */
static strings programs_called(const char *word, bool is_first)
{
    strings paths = {0};
    if (*word && !strchr(word, '/') && find_program(word))
        push(&paths, find_program(word));
    if ((strchr(word, '/') || !is_first) && is_executable(word))
        push(&paths, word);
    return paths;
}

static void add_started(struct started *started, strings command, int depth)
{
    enum { MOST_INTERPRETERS = 5 };
    static const char assignment[] = "LD_LIBRARY_PATH=";
    bool is_launched = false, has_launcher = false;
    each (word, command) {
        bool is_first = word == command.items;
        is_launched |= has_launcher && equal(*word, ":"); /* mpirun's next program */
        if (is_launched && starts_with(*word, assignment))
            started->library_path = *word + strlen(assignment);
        strings paths = programs_called(*word, is_first);
        each (path, paths) {
            strings interpreter = interpreter_of(*path);
            if ((is_first || is_launched) && is_launcher(*path)) {
                is_launched = has_launcher = true;
                push(&started->launchers, *path);
            } else if (!is_first && !is_launched) {
                if (!why_not_loadable(*path))
                    push(strchr(*word, '/') ? &started->programs : &started->others, *path);
            } else if (interpreter.count && depth < MOST_INTERPRETERS) {
                add_started(started, interpreter, depth + 1);
            } else if (!contains(started->programs, *path) &&
                       (is_first || headers_of(*path)->kind == FILE_OBJECT)) {
                push(&started->programs, *path);
            }
        }
        /* After an option, the word may only be its value: `--map-by node`. */
        if (paths.count && !is_launcher(*word) && (is_first || *word[-1] != '-'))
            is_launched = false;
    }
}

struct started started_by(strings command)
{
    struct started started = {0};
    add_started(&started, command, 0);
    return started;
}

static strings loadable_programs(struct started started)
{
    strings all = started.launchers, paths = {0};
    push_all(&all, started.programs);
    push_all(&all, started.others);
    each (path, all)
        if (!why_not_loadable(*path))
            push(&paths, *path);
    return paths;
}

strings programs_among(strings command)
{
    return loadable_programs(started_by(command));
}

strings libraries_loaded_by(strings command)
{
    struct started started = started_by(command);
    strings programs = loadable_programs(started), paths = {0};
    each (program, programs) {
        strings loaded = libraries_of(*program, started.library_path);
        each (path, loaded)
            if (!contains(paths, *path))
                push(&paths, *path);
    }
    return paths;
}

bool object_holds(const char *path, const char *text)
{
    struct elf_file *file = open_elf(path);
    bool holds = memmem(text_of(file->bytes), file->bytes.count, text, strlen(text));
    close_elf(file);
    return holds;
}

bool runs_in_conda(strings command)
{
    if (!variable("CONDA_PREFIX") || !command.count)
        return false;
    strings programs = programs_among(command);
    each (program, programs) {
        if (is_in_conda(*program))
            return true;
        strings libraries = libraries_loaded_by(STRINGS(*program));
        each (library, libraries)
            if (is_in_conda(*library))
                return true;
    }
    return false;
}
