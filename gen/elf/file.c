/* A file is mapped whole, and libelf checks each offset in it. Opening an object reads its headers
 * and the few small tables that describe the rest: the dynamic section and the names of versions.
 * Symbols, relocations and code are read only when they are asked for, and take no memory, since
 * --auto goes through libraries of hundreds of megabytes. libelf accepts a null handle everywhere
 * and then fails, so a missing or damaged table reads as an empty one. */
#include "elf/file.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION_HIDDEN = 0x8000, VERSION_INDEX = 0x7fff };

static bool holds(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->bytes.count && size <= file->bytes.count - offset;
}

static Elf_Data *data_of(const struct elf_section *section)
{
    return elf_getdata(section->handle, NULL);
}

/* From the string table that the section is linked to. */
static const char *text_at(const struct elf_section *section, size_t offset)
{
    const char *text = elf_strptr(section->file->handle, section->header.sh_link, offset);
    return text ? text : "";
}

static const char *name_version(struct elf_file *file, unsigned index, const char *name)
{
    index &= VERSION_INDEX;
    while (file->version_names.count <= index)
        push(&file->version_names, NULL);
    return file->version_names.items[index] = *name ? copy(name) : NULL;
}

static void read_own_versions(struct elf_file *file, const struct elf_section *section)
{
    GElf_Verdef version;
    GElf_Verdaux first;
    for (unsigned at = 0; gelf_getverdef(data_of(section), (int)at, &version);
         at += version.vd_next) {
        if (!(version.vd_flags & VER_FLG_BASE) &&
            gelf_getverdaux(data_of(section), (int)(at + version.vd_aux), &first)) {
            const char *name = name_version(file, version.vd_ndx, text_at(section, first.vda_name));
            if (name)
                push(&file->own_versions, name);
        }
        if ((int)version.vd_next <= 0)
            break;
    }
}

static void read_needed_versions(struct elf_file *file, const struct elf_section *section)
{
    GElf_Verneed library;
    GElf_Vernaux version;
    for (unsigned at = 0; gelf_getverneed(data_of(section), (int)at, &library);
         at += library.vn_next) {
        for (unsigned i = 0, next = at + library.vn_aux;
             i < library.vn_cnt && gelf_getvernaux(data_of(section), (int)next, &version);
             i++, next += version.vna_next)
            name_version(file, version.vna_other, text_at(section, version.vna_name));
        if ((int)library.vn_next <= 0)
            break;
    }
}

static void read_dynamic(struct elf_linkage *linkage, const struct elf_section *section)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data_of(section), i, &entry); i++) {
        uint64_t value = entry.d_un.d_val;
        if (entry.d_tag == DT_FLAGS_1)
            linkage->is_pie = value & DF_1_PIE;
        else if (entry.d_tag == DT_SONAME && *text_at(section, value))
            linkage->soname = copy(text_at(section, value));
        else if (entry.d_tag == DT_NEEDED)
            push(&linkage->needed, copy(text_at(section, value)));
        else if (entry.d_tag == DT_AUXILIARY)
            push(&linkage->filters, copy(text_at(section, value)));
        else if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
            push_all(&linkage->run_path, split(text_at(section, value), ":"));
    }
}

static void read_segments(struct elf_file *file)
{
    bool are_usable = file->is_64_bit;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->handle, i, &segment); i++) {
        push(&file->segments, segment);
        if (!holds(file, segment.p_offset, segment.p_filesz))
            are_usable = false;
        else if (segment.p_type == PT_INTERP)
            file->linkage.loader =
                copy_bytes(file->bytes.items + segment.p_offset, segment.p_filesz);
    }
    if (!are_usable)
        file->segments.count = 0;
}

static void read_sections(struct elf_file *file)
{
    each_section (section, file) {
        const Elf64_Shdr *header = &section.header;
        file->has_sections = true;
        if (header->sh_type != SHT_NOBITS && !holds(file, header->sh_offset, header->sh_size))
            file->is_damaged = true;
        else if (header->sh_type == SHT_DYNSYM)
            file->dynamic_symbols = section;
        else if (header->sh_type == SHT_RELA && (header->sh_flags & SHF_ALLOC))
            push(&file->dynamic_relocations, section);
        else if (header->sh_type == SHT_GNU_versym)
            file->symbol_versions = section;
        else if (header->sh_type == SHT_GNU_verdef)
            read_own_versions(file, &section);
        else if (header->sh_type == SHT_GNU_verneed)
            read_needed_versions(file, &section);
        else if (header->sh_type == SHT_DYNAMIC)
            read_dynamic(&file->linkage, &section);
    }
}

static struct elf_file *read_headers(const char *path, Elf *handle)
{
    struct elf_file *file = NEW(struct elf_file);
    *file = (struct elf_file){.path = path, .kind = FILE_OTHER, .handle = handle};
    file->bytes.items = elf_rawfile(handle, &file->bytes.count);
    GElf_Ehdr header;
    if (elf_kind(handle) == ELF_K_AR) {
        file->kind = FILE_ARCHIVE;
    } else if (gelf_getehdr(handle, &header)) {
        file->kind = FILE_OBJECT;
        file->machine = header.e_machine;
        file->type = header.e_type;
        file->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
        file->is_little_endian = header.e_ident[EI_DATA] == ELFDATA2LSB;
        read_segments(file);
        read_sections(file);
        file->is_damaged |= header.e_shoff && !file->has_sections;
    }
    return file;
}

/* O_NONBLOCK keeps a named pipe from holding nvgen up. Once the file is in memory, libelf has no
 * more use for the descriptor. */
struct elf_file *open_elf(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), error = errno;
    struct stat status;
    bool has_bytes = descriptor >= 0 && fstat(descriptor, &status) == 0 &&
                     S_ISREG(status.st_mode) && status.st_size > 0;
    elf_version(EV_CURRENT);
    struct elf_file *file =
        read_headers(path, has_bytes ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL);
    if (descriptor < 0 || (file->handle && !file->bytes.items)) {
        file->kind = FILE_UNREADABLE;
        file->error = descriptor < 0 ? error : ENOMEM;
    }
    if (descriptor >= 0)
        close(descriptor);
    return file;
}

void close_elf(struct elf_file *file)
{
    elf_end(file->handle);
}

/* Where the member's header says that it ends. libelf would shorten it to fit the archive. */
static size_t end_of_member(const struct elf_file *archive, const struct elf_file *member)
{
    size_t start = (size_t)elf_getbase(member->handle);
    const struct ar_hdr *header = (const struct ar_hdr *)(archive->bytes.items + start) - 1;
    return start + strtoul(copy_bytes(header->ar_size, sizeof header->ar_size), NULL, 10);
}

struct elf_file *next_member(struct elf_file *archive, struct elf_file *previous)
{
    Elf_Cmd command = ELF_C_READ_MMAP;
    size_t end = SARMAG;
    if (previous) {
        end = end_of_member(archive, previous);
        command = elf_next(previous->handle);
        close_elf(previous);
    }
    Elf *member = elf_begin(-1, command, archive->handle);
    if (member)
        return read_headers(archive->path, member);
    /* A member of an odd size is followed by a byte of padding. */
    archive->is_damaged = archive->bytes.count != end && archive->bytes.count != end + end % 2;
    return NULL;
}

strings archive_index(const struct elf_file *archive)
{
    strings names = {0};
    for (const Elf_Arsym *at = elf_getarsym(archive->handle, NULL); at && at->as_name; at++)
        push(&names, copy(at->as_name));
    return names;
}

bool read_section(const struct elf_file *file, size_t index, struct elf_section *section)
{
    *section = (struct elf_section){file, index, .handle = elf_getscn(file->handle, index)};
    if (!index || !gelf_getshdr(section->handle, &section->header))
        *section = (struct elf_section){0};
    return section->index;
}

bool read_symbol(const struct elf_section *table, size_t index, struct elf_symbol *symbol)
{
    GElf_Sym entry;
    if (!gelf_getsym(data_of(table), (int)index, &entry)) {
        *symbol = (struct elf_symbol){.name = ""};
        return false;
    }
    *symbol = (struct elf_symbol){.index = index,
                                  .name = text_at(table, entry.st_name),
                                  .address = entry.st_value,
                                  .size = entry.st_size,
                                  .section = entry.st_shndx,
                                  .type = GELF_ST_TYPE(entry.st_info),
                                  .binding = GELF_ST_BIND(entry.st_info),
                                  .visibility = GELF_ST_VISIBILITY(entry.st_other)};
    return true;
}

bool read_relocation(const struct elf_section *table, size_t index, struct elf_relocation *entry)
{
    GElf_Rela raw;
    if (!gelf_getrela(data_of(table), (int)index, &raw)) {
        *entry = (struct elf_relocation){0};
        return false;
    }
    *entry = (struct elf_relocation){index + 1, raw.r_offset, raw.r_addend, GELF_R_TYPE(raw.r_info),
                                     GELF_R_SYM(raw.r_info)};
    return true;
}

const char *section_name(const struct elf_section *section)
{
    size_t names;
    const char *name = elf_getshdrstrndx(section->file->handle, &names) == 0
                           ? elf_strptr(section->file->handle, names, section->header.sh_name)
                           : NULL;
    return name ? name : "";
}

buffer section_bytes(const struct elf_section *section)
{
    const Elf_Data *data = data_of(section);
    return data && data->d_buf ? (buffer){data->d_buf, data->d_size, 0} : (buffer){0};
}

struct elf_version symbol_version(const struct elf_file *file, size_t index)
{
    GElf_Versym version;
    if (!gelf_getversym(data_of(&file->symbol_versions), (int)index, &version))
        return (struct elf_version){NULL, true};
    size_t name = version & VERSION_INDEX;
    return (struct elf_version){name < file->version_names.count ? file->version_names.items[name]
                                                                 : NULL,
                                !(version & VERSION_HIDDEN)};
}

buffer build_id(const struct elf_file *file)
{
    each (segment, file->segments) {
        if (segment->p_type != PT_NOTE)
            continue;
        Elf_Data *notes =
            elf_getdata_rawchunk(file->handle, (int64_t)segment->p_offset, segment->p_filesz,
                                 segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
        GElf_Nhdr note;
        size_t owner, contents;
        for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &owner, &contents));)
            if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
                memcmp((char *)notes->d_buf + owner, "GNU", sizeof "GNU") == 0)
                return (buffer){(char *)notes->d_buf + contents, note.n_descsz, 0};
    }
    return (buffer){0};
}

uint32_t symbol_hash(const char *name)
{
    return (uint32_t)elf_gnu_hash(name);
}
