/* libclang reads whatever an #include names to its end, and a device or a pipe has none. The
 * program exports these definitions, so they stand before libc's. */
#include "base/files.h"

#include <errno.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool open_sources_only;

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    struct stat status;
    if (open_sources_only && stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
        !equal(path, "/dev/null") && (!S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE)) {
        errno = S_ISREG(status.st_mode) ? EFBIG : ENOTSUP;
        return -1;
    }
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

extern __typeof__(open) open64 __attribute__((alias("open")));
