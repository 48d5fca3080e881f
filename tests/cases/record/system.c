/* Preloaded, this stands in for the system that SYSTEM names. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

static int reserved = -1;

static bool is(const char *system)
{
    const char *chosen = getenv("SYSTEM");
    return chosen && strcmp(chosen, system) == 0;
}

int flock(int descriptor, int operation)
{
    int mode = fcntl(descriptor, F_GETFL) & O_ACCMODE;
    if (is("no-locks"))
        return errno = ENOLCK, -1;
    if (is("nfs") && (operation & (mode == O_RDONLY ? LOCK_EX : mode == O_WRONLY ? LOCK_SH : 0)))
        return errno = EBADF, -1;
    return (int)syscall(SYS_flock, descriptor, operation);
}

int fstatfs(int descriptor, struct statfs *system)
{
    int result = (int)syscall(SYS_fstatfs, descriptor, system);
    system->f_type = is("nfs") ? NFS_SUPER_MAGIC : system->f_type;
    return result;
}

int syncfs(int descriptor)
{
    (void)descriptor;
    return close(creat(access("nvgen.trace/rank-1.done", F_OK) ? "sent" : "sent-late", 0644));
}

/* The server refuses the blocks when it gets them. Touching them would be SIGBUS, as here. */
int posix_fallocate(int descriptor, off_t offset, off_t size)
{
    if (is("quota") && offset)
        return reserved = descriptor, 0;
    return ftruncate(descriptor, offset + size) ? errno : 0;
}

int close(int descriptor)
{
    int result = (int)syscall(SYS_close, descriptor);
    return descriptor == reserved ? (reserved = -1, errno = EDQUOT, -1) : result;
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return openat(AT_FDCWD, strstr(path, "available_clocksource") ? "clocks" : path, flags, mode);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += is("jump") && access("jumped", F_OK) == 0 ? 100 : 0;
    return result;
}
