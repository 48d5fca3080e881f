#include <archive.h>
#include <archive_entry.h>

int main(void)
{
    struct archive *tar = archive_write_new();
    archive_write_set_format_ustar(tar);
    archive_write_open_FILE(tar, stdout);
    for (char name[] = "a"; *name < 'd'; ++*name) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, 1);
        if (archive_write_header(tar, entry) || archive_write_data(tar, name, 1) != 1)
            return 1;
        archive_entry_free(entry);
    }
    return archive_write_free(tar);
}
