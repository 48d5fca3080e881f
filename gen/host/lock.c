#include "host/lock.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static int descriptor = -1;
static const char *own_link, *own_turn;

bool lock_file(int file, enum lock_kind kind)
{
    static const int operations[] = {
        [LOCK_SHARED] = LOCK_SH, [LOCK_EXCLUSIVE] = LOCK_EX, [LOCK_IF_FREE] = LOCK_EX | LOCK_NB};
    return flock(file, operations[kind]) == 0;
}

void release_lock(void)
{
    if (descriptor >= 0)
        close(descriptor);
    if (own_link)
        unlink(own_link);
    descriptor = -1;
    own_link = NULL;
}

static const char *host_prefix(void)
{
    struct utsname system = {0};
    uname(&system);
    return format("%s:", system.nodename);
}

const char *own_holder_name(void)
{
    return format("%s%d", host_prefix(), getpid());
}

bool is_dead_holder(const char *holder)
{
    const char *host = host_prefix();
    return starts_with(holder, host) &&
           kill((pid_t)strtol(holder + strlen(host), NULL, 10), 0) != 0 && errno == ESRCH;
}

/* Making a link is atomic everywhere, and its text names the holder. Whether one on another host
 * lives cannot be asked, so it gets a minute. Two builds at once only waste time: files are renamed
 * into place. */
static void hold_link(const char *path)
{
    enum { PAUSE_MICROSECONDS = 50000, MOST_PAUSES = 1200 };
    const char *name = own_holder_name(), *awaited = "";
    for (int pauses = 0; symlink(name, path) != 0; pauses++) {
        if (errno != EEXIST)
            return;
        const char *holder = link_target(path);
        pauses = equal(holder, awaited) ? pauses : 0;
        awaited = holder;
        if (!is_dead_holder(holder) && pauses < MOST_PAUSES)
            usleep(PAUSE_MICROSECONDS);
        else if (equal(link_target(path), holder) && unlink(path) != 0 && errno != ENOENT)
            return;
    }
    own_link = path;
}

bool take_lock(const char *path)
{
    descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor >= 0 && !lock_file(descriptor, LOCK_EXCLUSIVE))
        hold_link(format("%s.holder", path));
    return descriptor >= 0;
}

/* NFS gives an exclusive lock only to a writer. An empty file's owner has yet to lock it. */
bool is_locked(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return false;
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0 && (file = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return false;
    bool locked = !lock_file(file, LOCK_IF_FREE) && errno == EWOULDBLOCK;
    close(file);
    return locked;
}

/* The mark is a record lock, since asking about one of those does not take it. */
static int marked = -1;

void remove_mark(void)
{
    if (marked >= 0)
        close(marked);
    marked = -1;
}

/* A child of fork would share the lock, and might outlive its parent. */
void mark_directory(const char *path)
{
    marked = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (marked >= 0 && pthread_atfork(NULL, NULL, remove_mark) == 0)
        fcntl(marked, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
}

bool is_marked(const char *path)
{
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK};
    bool has_mark = fcntl(directory, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(directory);
    return has_mark;
}

/* A directory is the one lock that every shared file system has. Nobody holds it for long, so one
 * that stays was left by a process that died. */
void take_turn(const char *path)
{
    enum { PAUSE_MICROSECONDS = 2000, PAUSES = 5000 };
    struct stat seen = {0}, now;
    for (int pauses = 0; mkdir(path, 0777) != 0; pauses++) {
        if (errno != EEXIST)
            return;
        if (stat(path, &now) == 0 && memcmp(&now.st_mtim, &seen.st_mtim, sizeof now.st_mtim) != 0) {
            seen = now;
            pauses = 0;
        }
        if (pauses >= PAUSES && rmdir(path) != 0 && errno != ENOENT)
            return;
        usleep(PAUSE_MICROSECONDS);
    }
    own_turn = path;
}

void end_turn(void)
{
    if (own_turn)
        rmdir(own_turn);
    own_turn = NULL;
}
