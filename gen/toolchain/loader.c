#include "toolchain/loader.h"

#include "base/files.h"
#include "toolchain/home.h"
#include "toolchain/process.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

struct linkage {
    int machine;
    const char *loader, *soname;
};

static const char *read_soname(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_SONAME ? elf_strptr(elf, header->sh_link, entry.d_un.d_val) : NULL;
        if (name)
            return copy(name);
    }
    return NULL;
}

static struct linkage read_linkage(const char *path)
{
    struct linkage linkage = {0};
    int descriptor = path && is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return linkage;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr file;
    GElf_Phdr segment;
    GElf_Shdr header;
    size_t size = 0;
    const char *bytes = gelf_getehdr(elf, &file) ? elf_rawfile(elf, &size) : NULL;
    linkage.machine = bytes ? file.e_machine : EM_NONE;
    for (int i = 0; bytes && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset)
            linkage.loader = copy_bytes(bytes + segment.p_offset, segment.p_filesz);
    for (Elf_Scn *section = NULL; bytes && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC)
            linkage.soname = read_soname(elf, section, &header);
    elf_end(elf);
    close(descriptor);
    return linkage;
}

const char *soname_of(const char *path)
{
    return read_linkage(path).soname;
}

/* As ldd asks, and like it with the system's loader and not with one that the file names. The
 * loader takes $ORIGIN from the path as given. */
static void add_loaded(strings *paths, const char *loader, const char *program)
{
    static const char request[] = "LD_TRACE_LOADED_OBJECTS", arrow[] = " => ";
    setenv(request, "1", true);
    strings lines = split_lines(ask_tool(STRINGS(loader, real_path(program)), STDOUT_FILENO));
    unsetenv(request);
    each (line, lines) {
        const char *start = strstr(*line, arrow), *address = strrchr(*line, '(');
        start = start ? start + strlen(arrow) : *line + strspn(*line, "\t");
        const char *path =
            address && address > start ? copy_bytes(start, (size_t)(address - start) - 1) : "";
        if (is_file(path) && !contains(*paths, path))
            push(paths, path);
    }
}

strings programs_among(strings command)
{
    struct linkage own = read_linkage(own_program());
    strings paths = {0};
    each (word, command) {
        /* A launcher may look in the current directory too. */
        strings places = STRINGS(*word);
        if (!strchr(*word, '/') && find_program(*word))
            places = word == command.items ? STRINGS(find_program(*word))
                                           : STRINGS(find_program(*word), *word);
        each (place, places) {
            struct linkage linkage = read_linkage(access(*place, X_OK) == 0 ? *place : NULL);
            if (own.loader && linkage.loader && linkage.machine == own.machine)
                push(&paths, *place);
        }
    }
    return paths;
}

strings libraries_loaded_by(strings command)
{
    strings programs = programs_among(command), paths = {0};
    each (program, programs)
        add_loaded(&paths, read_linkage(own_program()).loader, *program);
    return paths;
}

bool object_holds(const char *path, const char *text)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    bool holds = bytes && memmem(bytes, size, text, strlen(text));
    elf_end(elf);
    close(descriptor);
    return holds;
}
