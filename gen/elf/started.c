#include "elf/started.h"

#include "base/files.h"
#include "elf/loader.h"
#include "host/conda.h"
#include "host/process.h"

#include <fcntl.h>
#include <unistd.h>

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
            } else if (!contains(started->programs, *path) && (is_first || is_elf_object(*path))) {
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
