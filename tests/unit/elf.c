/* The reader of ELF files, and its users, on the sound files that tests/unit.bats has built in the
 * current directory and on damaged copies of them. */
#include "check.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "elf/image.h"
#include "elf/program.h"
#include "elf/references.h"
#include "elf/takers.h"

#include <errno.h>
#include <sys/stat.h>

static strings messages;

static bool keep_message(struct diagnostic said)
{
    push(&messages, copy(said.text));
    return true;
}

/* As nm writes them: "old@V1", "new@@V2", or "U puts@GLIBC_2.2.5" for an import. */
static strings dynamic_symbols_of(const struct elf_file *file)
{
    strings all = {0};
    each_symbol (symbol, &file->dynamic_symbols) {
        struct elf_version version = symbol_version(file, symbol.index);
        bool is_import = symbol.section == SHN_UNDEF;
        if (version.name)
            push(&all, format("%s%s%s%s", is_import ? "U " : "", symbol.name,
                              version.is_default && !is_import ? "@@" : "@", version.name));
    }
    return all;
}

static void check_library(void)
{
    struct elf_file *file = open_elf("libgeo.so");
    CHECK(file->kind == FILE_OBJECT && file->type == ET_DYN && !file->is_damaged);
    strings symbols = dynamic_symbols_of(file), bound = {0};
    CHECK(contains(symbols, "solve@V1"));
    CHECK(contains(symbols, "solve@@V2"));
    CHECK(contains(symbols, "U base@BASE"));
    struct elf_symbol symbol;
    each (table, file->dynamic_relocations)
        each_relocation (entry, table)
            if (read_symbol(&file->dynamic_symbols, entry.symbol, &symbol))
                push(&bound, symbol.name);
    CHECK(contains(bound, "base"));
    buffer id = build_id(file);
    CHECK_TEXT(copy_bytes(text_of(id), id.count), "abcd");

    close_elf(file);
    CHECK_TEXT(file->linkage.soname, "libgeo.so.1");
    CHECK_TEXT(file->linkage.loader, NULL);
    CHECK(contains(file->linkage.needed, "libbase.so"));
    CHECK_TEXT(join(file->linkage.run_path, " "), "/one /two");
    CHECK_TEXT(join(file->own_versions, " "), "V1 V2");
}

static void check_archive(void)
{
    struct elf_file *archive = open_elf("libgeo.a");
    strings functions = {0};
    each_member (member, archive)
        each_section (section, member)
            if (equal(section_name(&section), ".symtab"))
                each_symbol (symbol, &section)
                    if (symbol.type == STT_FUNC && !strchr(symbol.name, '@'))
                        push(&functions, copy(symbol.name));
    CHECK(archive->kind == FILE_ARCHIVE && !archive->is_damaged);
    CHECK_TEXT(join(functions, " "), "base before after");
    CHECK(contains(archive_index(archive), "base"));
    close_elf(archive);
}

static void check_other_files(void)
{
    CHECK(open_elf("none")->kind == FILE_UNREADABLE && open_elf("none")->error == ENOENT);
    CHECK(mkfifo("pipe", 0600) == 0 && write_file("empty", (buffer){0}));
    static const char *const paths[] = {"geo.c", ".", "pipe", "empty"};
    EACH_ROW (path, paths)
        CHECK_NUMBER(open_elf(*path)->kind, FILE_OTHER);
    CHECK(open_elf("/proc/self/exe")->linkage.loader);
}

/* Whether reading the symbols gave a message. The other readers only have to survive. */
static bool is_refused(buffer bytes)
{
    remove("damaged"); /* an earlier one may still be mapped */
    CHECK(write_file("damaged", bytes));
    messages = (strings){0};
    struct symbol_table table = {0};
    read_symbols(&table, "damaged", (strings){0});
    bool has_message = messages.count;
    find_takers(&table, &table);
    read_program("damaged");
    struct loaded_object object = {.path = "damaged"};
    resolve_references((loaded_objects){&object, 1, 1});
    image_key(object.image);
    return has_message;
}

static void check_damage(const char *path)
{
    enum { CUTS = 100, COPIES = 300, CHANGES = 40 };
    buffer sound;
    CHECK(read_file(path, &sound) && !is_refused(sound));
    /* An odd size is never the end of an archive's member. */
    for (size_t size = 1; size < sound.count; size += sound.count / CUTS / 2 * 2 + 2)
        CHECK(is_refused((buffer){sound.items, size, 0}));
    uint64_t random = 1;
    for (int i = 0; i < COPIES; i++) {
        buffer bytes = {copy_bytes(sound.items, sound.count), sound.count, 0};
        for (int change = 0; change < CHANGES; change++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            bytes.items[(random >> 32) % bytes.count] = (char)(random >> 24);
        }
        is_refused(bytes);
    }
}

int main(void)
{
    watch_diagnostics(keep_message);
    check_library();
    check_archive();
    check_other_files();
    check_damage("libgeo.so");
    check_damage("libgeo.a");
    check_damage("geo.o");
    return check_status();
}
