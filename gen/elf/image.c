#include "elf/image.h"

#include "loader/table_format.h"

struct image *open_image(const char *path)
{
    struct image *image = NEW(struct image);
    image->file = open_elf(path);
    return image;
}

uint64_t image_key(const struct image *image)
{
    const struct elf_file *file = image->file;
    buffer id = build_id(file);
    struct stat status = {0};
    stat(file->path, &status);
    return table_key(file->path, file->segments.items,
                     file->segments.count * sizeof *file->segments.items, id.items, id.count,
                     &status);
}

/* A slot that a damaged relocation puts far from the others would cost gigabytes. */
static bool is_loaded_from(const struct elf_file *file, uint64_t address)
{
    each (segment, file->segments)
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return true;
    return false;
}

struct nvgen_call_sites image_call_sites(struct image *image)
{
    if (image->call_sites)
        return *image->call_sites;
    const struct elf_file *file = image->file;
    struct nvgen_code code = {file->segments.items, (unsigned)file->segments.count,
                              (const unsigned char *)file->bytes.items, .first_slot = UINT64_MAX};
    if (file->machine == EM_X86_64)
        each (table, file->dynamic_relocations)
            each_relocation (entry, table)
                if (entry.type == R_X86_64_GLOB_DAT && is_loaded_from(file, entry.offset))
                    nvgen_code_add_slot(&code, entry.offset);
    image->call_sites = NEW(struct nvgen_call_sites);
    return *image->call_sites = nvgen_find_call_sites(&code, allocate);
}
