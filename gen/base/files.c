#include "base/files.h"

#include "base/diagnostics.h"
#include "base/map.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

const char *why_no_source(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return format("cannot read '%s': %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return format("'%s' is not a regular file%s", path,
                      S_ISDIR(status.st_mode) ? "; name its headers, and the directory with --root"
                                              : "");
    if (status.st_size > LARGEST_FILE)
        return format("'%s' is larger than %d MB, which no source is", path, LARGEST_FILE >> 20);
    return NULL;
}

const char *why_unread(void)
{
    return errno == EINVAL ? "it is not a regular file" : strerror(errno);
}

bool read_file(const char *path, buffer *contents)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE) {
        errno = S_ISREG(status.st_mode) ? EFBIG : S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return false;
    }
    FILE *file = fopen(path, "rbe");
    if (!file && errno == ENOMEM)
        exit_out_of_memory();
    if (!file)
        return false;
    size_t size = (size_t)status.st_size;
    *contents = (buffer){allocate(size + 1), 0, size + 1};
    contents->count = fread(contents->items, 1, size, file);
    bool failed = ferror(file);
    fclose(file);
    return !failed;
}

buffer drain_file(int descriptor)
{
    buffer text = {0};
    char bytes[4096];
    for (ssize_t size; (size = pread(descriptor, bytes, sizeof bytes, (off_t)text.count)) > 0;)
        append_bytes(&text, bytes, (size_t)size);
    close(descriptor);
    return text;
}

bool write_file(const char *path, buffer contents)
{
    FILE *file = fopen(path, "wbe");
    if (!file)
        return false;
    bool written = fwrite(text_of(contents), 1, contents.count, file) == contents.count;
    return fclose(file) == 0 && written;
}

bool replace_file(const char *path, buffer contents)
{
    const char *fresh = format("%s.%ld", path, syscall(SYS_gettid));
    if (write_file(fresh, contents) && rename(fresh, path) == 0)
        return true;
    remove(fresh);
    return false;
}

bool make_directories(const char *path)
{
    if (mkdir(path, 0777) != 0 && errno == ENOENT && !equal(directory_of(path), path) &&
        make_directories(directory_of(path)))
        mkdir(path, 0777);
    int cause = errno == EEXIST ? ENOTDIR : errno;
    bool made = is_directory(path);
    errno = cause;
    return made;
}

strings list_directory(const char *path)
{
    strings names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0 && errno == ENOMEM)
        exit_out_of_memory();
    for (int i = 0; i < count; i++) {
        if (!equal(entries[i]->d_name, ".") && !equal(entries[i]->d_name, ".."))
            push(&names, copy(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

bool remove_directory(const char *path)
{
    strings names = list_directory(path);
    each (name, names)
        remove(path_from(path, *name));
    return rmdir(path) == 0;
}

bool remove_tree(const char *path)
{
    if (unlink(path) == 0 || errno == ENOENT)
        return true;
    strings names = list_directory(path);
    each (name, names)
        remove_tree(path_from(path, *name));
    return rmdir(path) == 0;
}

const char *without_byte_order_mark(const char *text)
{
    return starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
}

strings split_lines(const char *text)
{
    strings lines = {0};
    for (text = without_byte_order_mark(text); *text;) {
        size_t length = strcspn(text, "\r\n");
        push(&lines, copy_bytes(text, length));
        text += length;
        text += starts_with(text, "\r\n") ? 2 : *text != '\0';
    }
    return lines;
}

const char *absolute_path(const char *path)
{
    static _Thread_local char *directory;
    if (*path == '/')
        return path;
    if (!directory && !(directory = getcwd(NULL, 0)))
        return path;
    return path_from(directory, path);
}

static const char *resolve(const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? copy(resolved) : NULL;
}

/* realpath asks about every directory on the way, and a library's files share theirs. */
const char *real_path(const char *path)
{
    static _Thread_local struct map directories;
    const char *name = base_name(path);
    struct stat status;
    if (lstat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode) && (!S_ISDIR(status.st_mode) || !*name || *name == '.'))
        return resolve(path);
    const char **directory = (const char **)map_slot(&directories, directory_of(path));
    if (!*directory)
        *directory = resolve(directory_of(path));
    return *directory ? path_from(*directory, name) : NULL;
}

const char *located(const char *path)
{
    if (is_directory(path))
        return real_path(path);
    const char *directory = path_exists(path) ? real_path(directory_of(path)) : NULL;
    return directory ? path_from(directory, base_name(path)) : path;
}

strings all_located(strings paths)
{
    strings result = {0};
    each (path, paths)
        push(&result, located(*path));
    return result;
}

const char *link_target(const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return copy_bytes(target, length > 0 ? (size_t)length : 0);
}

const char *path_from(const char *directory, const char *path)
{
    while (starts_with(path, "./"))
        path += 1 + strspn(path + 1, "/");
    if (!*path || equal(path, "."))
        return directory;
    if (*path == '/' || equal(directory, "."))
        return path;
    return format("%s%s%s", directory, ends_with(directory, "/") ? "" : "/", path);
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *directory_of(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    while (length && path[length - 1] != '/')
        length--;
    return length ? copy_bytes(path, length > 1 ? length - 1 : 1) : ".";
}

const char *extension_of(const char *path)
{
    const char *name = base_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot + 1 : "";
}

bool is_executable(const char *path)
{
    return is_file(path) && access(path, X_OK) == 0;
}

const char *find_in(strings directories, strings files)
{
    each (directory, directories)
        each (file, files)
            if (is_file(path_from(*directory, *file)))
                return path_from(*directory, *file);
    return NULL;
}

bool is_under(const char *path, const char *directory)
{
    return equal(directory, "/") ||
           (starts_with(path, directory) && path[strlen(directory)] == '/');
}

const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *temporary_root(void)
{
    return variable("TMPDIR") ? variable("TMPDIR") : "/tmp";
}

strings directories_in_variable(const char *name)
{
    strings directories = {0};
    for (const char *at = variable(name); at; at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL)
        push(&directories, strcspn(at, ":") ? copy_bytes(at, strcspn(at, ":")) : ".");
    return directories;
}

bool is_utf16(buffer contents)
{
    const char *text = text_of(contents);
    return starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF") ||
           (contents.count >= 2 && (!text[0] || !text[1]));
}

bool is_source_name(const char *path)
{
    static const char *const extensions[] = {"c",   "cc",   "cpp",  "cxx", "c++", "cu", "cppm",
                                             "ccm", "cxxm", "c++m", "ixx", "mpp", NULL};
    return index_of(extensions, extension_of(path)) >= 0;
}

bool is_header_name(const char *path)
{
    static const char *const extensions[] = {"h",   "hh",  "hpp", "hxx", "h++", "cuh", "inl", "inc",
                                             "ipp", "tpp", "tcc", "txx", "icc", "def", NULL};
    return index_of(extensions, extension_of(path)) >= 0;
}

const char *path_below(const char *path, const char *directory)
{
    return path + strlen(directory) + !equal(directory, "/");
}

const char *way_up(const char *path)
{
    buffer way = {0};
    for (const char *at = path; (at = strchr(at, '/')); at++)
        append(&way, "../");
    return text_of(way);
}

/* Eigen's and the standard library's headers have no extension. */
bool may_be_included(const char *path)
{
    buffer text;
    if (*extension_of(path))
        return (is_header_name(path) || is_source_name(path)) &&
               !strstr(base_name(path), ".nvgen.");
    return read_file(path, &text) && strlen(text_of(text)) == text.count &&
           (strstr(text_of(text), "#include") || strstr(text_of(text), "#define") ||
            strstr(text_of(text), "#pragma"));
}
