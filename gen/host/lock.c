#include "host/lock.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

static int descriptor = -1;
static const char *own_link;

void release_lock(void)
{
    if (descriptor >= 0)
        close(descriptor);
    if (own_link)
        unlink(own_link);
    descriptor = -1;
    own_link = NULL;
}

void disown_lock(void)
{
    own_link = NULL;
}

/* Making a link is atomic everywhere, and its text names the holder. Whether one on another host
 * lives cannot be asked, so it gets a minute. Two builds at once only waste time: files are renamed
 * into place. */
static void hold_link(const char *path)
{
    enum { PAUSE_MICROSECONDS = 50000, MOST_PAUSES = 1200 };
    struct utsname system = {0};
    uname(&system);
    const char *host = format("%s:", system.nodename), *name = format("%s%d", host, getpid());
    const char *awaited = "";
    for (int pauses = 0; symlink(name, path) != 0; pauses++) {
        if (errno != EEXIST)
            return;
        const char *holder = link_target(path);
        pauses = equal(holder, awaited) ? pauses : 0;
        awaited = holder;
        bool is_dead = starts_with(holder, host) &&
                       kill((pid_t)strtol(holder + strlen(host), NULL, 10), 0) != 0 &&
                       errno == ESRCH;
        if (!is_dead && pauses < MOST_PAUSES)
            usleep(PAUSE_MICROSECONDS);
        else if (equal(link_target(path), holder) && unlink(path) != 0 && errno != ENOENT)
            return;
    }
    own_link = path;
    atexit(release_lock);
}

bool take_lock(const char *path)
{
    descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX) != 0)
        hold_link(format("%s.holder", path));
    return descriptor >= 0;
}
