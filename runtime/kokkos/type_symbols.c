/* The compiler keeps the name of a type in a symbol that is called _ZTS and then that very name. It
 * does so even where it optimizes the type_info away. A program seldom exports the symbol, so it is
 * looked for in the files, among the names of all symbols. */
#include "kokkos/type_symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool lies_within(size_t offset, size_t length, size_t size)
{
    return offset <= size && length <= size - offset;
}

static bool has_symbol(const char *file, size_t size, const char *symbol)
{
    const ElfW(Ehdr) *header = (const void *)file;
    if (size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        !lies_within(header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr)), size))
        return false;
    for (size_t i = 0; i < header->e_shnum; i++) {
        ElfW(Shdr) section;
        memcpy(&section, file + header->e_shoff + i * sizeof section, sizeof section);
        if (section.sh_type == SHT_STRTAB &&
            lies_within(section.sh_offset, section.sh_size, size) &&
            memmem(file + section.sh_offset, section.sh_size, symbol, strlen(symbol) + 1))
            return true;
    }
    return false;
}

static int search_object(struct dl_phdr_info *object, size_t unused, void *symbol)
{
    (void)unused;
    int descriptor =
        open(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    off_t size = lseek(descriptor, 0, SEEK_END);
    void *file =
        size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    if (file == MAP_FAILED)
        return false;
    bool is_found = has_symbol(file, (size_t)size, symbol);
    munmap(file, (size_t)size);
    return is_found;
}

bool is_name_of_type(const char *mangled)
{
    int saved = errno;
    char *symbol;
    bool is_found = false;
    if (asprintf(&symbol, "_ZTS%s", mangled) >= 0) {
        is_found = dl_iterate_phdr(search_object, symbol);
        free(symbol);
    }
    errno = saved;
    return is_found;
}
