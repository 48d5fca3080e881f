#include "elf/image.h"

#include "loader/table_format.h"

#include <fcntl.h>
#include <unistd.h>

enum { VERSION_INDEX = 0x7fff };

static void name_version(struct image *image, unsigned index, const char *name)
{
    while (image->version_names.count <= index)
        push(&image->version_names, NULL);
    image->version_names.items[index] = name;
}

static void read_versions(struct image *image, struct section section)
{
    size_t names = section.header.sh_link;
    GElf_Verdef own;
    GElf_Verdaux own_name;
    GElf_Verneed file;
    GElf_Vernaux needed;
    for (int at = 0;
         section.header.sh_type == SHT_GNU_verdef && gelf_getverdef(section.data, at, &own);
         at += (int)own.vd_next) {
        if (!(own.vd_flags & VER_FLG_BASE) &&
            gelf_getverdaux(section.data, at + (int)own.vd_aux, &own_name))
            name_version(image, own.vd_ndx, elf_strptr(image->elf, names, own_name.vda_name));
        if ((int)own.vd_next <= 0)
            break;
    }
    for (int at = 0;
         section.header.sh_type == SHT_GNU_verneed && gelf_getverneed(section.data, at, &file);
         at += (int)file.vn_next) {
        for (int i = 0, next = at + (int)file.vn_aux;
             i < file.vn_cnt && gelf_getvernaux(section.data, next, &needed);
             i++, next += (int)needed.vna_next)
            name_version(image, needed.vna_other & VERSION_INDEX,
                         elf_strptr(image->elf, names, needed.vna_name));
        if ((int)file.vn_next <= 0)
            break;
    }
}

struct image *open_image(const char *path)
{
    struct image *image = NEW(struct image);
    image->path = path;
    elf_version(EV_CURRENT);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return image;
    image->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr file;
    image->is_x86_64 = gelf_getehdr(image->elf, &file) && file.e_machine == EM_X86_64;
    struct section section;
    for (Elf_Scn *at = NULL;
         (at = elf_nextscn(image->elf, at)) && gelf_getshdr(at, &section.header);) {
        section.data = section.header.sh_flags & SHF_ALLOC ? elf_getdata(at, NULL) : NULL;
        if (!section.data || !section.data->d_buf)
            continue;
        push(&image->sections, section);
        read_versions(image, section);
        if (section.header.sh_type == SHT_DYNSYM)
            image->symbols = section;
        if (section.header.sh_type == SHT_GNU_versym)
            image->versions = section.data;
    }
    close(descriptor);
    return image;
}

const char *read_symbol(const struct image *image, size_t index, GElf_Sym *symbol)
{
    if (!gelf_getsym(image->symbols.data, (int)index, symbol))
        return NULL;
    const char *name = elf_strptr(image->elf, image->symbols.header.sh_link, symbol->st_name);
    return name ? name : "";
}

const char *symbol_version(const struct image *image, size_t index)
{
    GElf_Versym version;
    return gelf_getversym(image->versions, (int)index, &version) &&
                   (version & VERSION_INDEX) < image->version_names.count
               ? image->version_names.items[version & VERSION_INDEX]
               : NULL;
}

/* None unless the file has 64 bits, and holds all that they say it does. */
static const Elf64_Phdr *segments_of(const struct image *image, size_t *count)
{
    size_t size = 0;
    const Elf64_Phdr *segments = elf_rawfile(image->elf, &size) ? elf64_getphdr(image->elf) : NULL;
    if (!segments || elf_getphdrnum(image->elf, count) != 0)
        *count = 0;
    for (size_t i = 0; i < *count; i++)
        if (segments[i].p_offset > size || segments[i].p_filesz > size - segments[i].p_offset)
            *count = 0;
    return segments;
}

static buffer build_id_in(const struct image *image, const Elf64_Phdr *segment)
{
    Elf_Data *notes =
        elf_getdata_rawchunk(image->elf, (int64_t)segment->p_offset, segment->p_filesz,
                             segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
    GElf_Nhdr note;
    size_t owner, contents;
    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &owner, &contents));)
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            memcmp((char *)notes->d_buf + owner, "GNU", sizeof "GNU") == 0)
            return (buffer){(char *)notes->d_buf + contents, note.n_descsz, 0};
    return (buffer){0};
}

uint64_t image_key(const struct image *image)
{
    size_t count;
    const Elf64_Phdr *segments = segments_of(image, &count);
    buffer id = {0};
    for (size_t i = 0; i < count && !id.items; i++)
        if (segments[i].p_type == PT_NOTE)
            id = build_id_in(image, &segments[i]);
    struct stat status = {0};
    stat(image->path, &status);
    return table_key(image->path, segments, count * sizeof *segments, id.items, id.count, &status);
}

struct nvgen_call_sites image_call_sites(struct image *image)
{
    if (image->call_sites)
        return *image->call_sites;
    size_t count;
    struct nvgen_code code = {segments_of(image, &count), .first_slot = UINT64_MAX};
    code.segment_count = (unsigned)count;
    code.file = (const unsigned char *)elf_rawfile(image->elf, NULL);
    GElf_Rela entry;
    each (section, image->sections)
        for (int i = 0; image->is_x86_64 && section->header.sh_type == SHT_RELA &&
                        gelf_getrela(section->data, i, &entry);
             i++)
            if (GELF_R_TYPE(entry.r_info) == R_X86_64_GLOB_DAT)
                nvgen_code_add_slot(&code, entry.r_offset);
    image->call_sites = NEW(struct nvgen_call_sites);
    return *image->call_sites = nvgen_find_call_sites(&code, allocate);
}
