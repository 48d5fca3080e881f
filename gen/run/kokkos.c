#include "run/kokkos.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "elf/loader.h"
#include "elf/started.h"
#include "host/home.h"
#include "run/launcher.h"

#include <stdlib.h>

#define NEW_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"

/* The option came with the variable, which libnvgen names too. */
static bool reads_new_variable(strings command)
{
    strings files = programs_among(command), libraries = libraries_loaded_by(command);
    each (library, libraries)
        if (strcasestr(base_name(*library), "kokkos"))
            push(&files, *library);
    each (file, files)
        if (object_holds(*file, "--kokkos-tools-libs"))
            return true;
    return false;
}

/* A Kokkos that knows both variables warns about the old one, and aborts if they differ. */
void attach_kokkos_tool(strings command)
{
    const char *tool = home_path("lib/nvgen/kokkos.so");
    const char *name = variable(NEW_VARIABLE) ? NEW_VARIABLE : OLD_VARIABLE;
    if (variable(name) && strcmp(variable(name), tool) != 0 && read_launch().rank == 0)
        warning("Kokkos loads one tool, so --kokkos replaces the one in %s", name);
    setenv(NEW_VARIABLE, tool, true);
    if (reads_new_variable(command))
        unsetenv(OLD_VARIABLE);
    else
        setenv(OLD_VARIABLE, tool, true);
}
