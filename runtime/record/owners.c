#include "owners.h"

#include "file.h"
#include "text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Of the threads that have ended, and are still told apart. */
enum { MOST_THREADS = 256, MOST_PATHS = 100000 };

/* The old paths' memory serves again, unless open unique ranges still point at them. */
static struct nvgen_arena next_arena(const struct paths *paths, const struct span_pool *spans)
{
    struct nvgen_arena arena = paths->arena, empty = paths->empty_arena;
    if (empty.next && empty.end == arena.end && spans_are_over(spans)) {
        memset(empty.next, 0, (size_t)(arena.next - empty.next));
        return empty;
    }
    nvgen_allocate(&arena, 0); /* so that it has a block */
    return arena;
}

void owner_adopt(struct paths *paths, const struct span_pool *spans)
{
    static size_t ended_threads, ended_paths;
    uint32_t thread = (uint32_t)syscall(SYS_gettid), main_thread = (uint32_t)getpid();
    /* The main thread shares with none: the time outside its ranges is reported. */
    if (paths->count && thread != main_thread && paths->thread != main_thread &&
        (LOAD(ended_threads) >= MOST_THREADS || LOAD(ended_paths) >= MOST_PATHS)) {
        if (paths->owner)
            paths->owner->threads++;
        return;
    }
    if (paths->count) {
        __atomic_add_fetch(&ended_threads, 1, __ATOMIC_RELAXED);
        __atomic_add_fetch(&ended_paths, paths->count, __ATOMIC_RELAXED);
    }
    struct nvgen_arena arena = next_arena(paths, spans);
    file_lock();
    *paths = (struct paths){.arena = arena,
                            .empty_arena = arena,
                            .thread = thread,
                            .first_thread = paths->first_thread ? paths->first_thread : thread};
    file_unlock();
}

void owner_write(struct paths *paths)
{
    struct trace_owner fixed = {.record.type = TRACE_OWNER,
                                .thread = paths->thread,
                                .first_thread = paths->first_thread,
                                .threads = 1};
    if (!paths->owner)
        paths->owner = file_reserve(&fixed.record, sizeof fixed, sizeof fixed);
    owner_rename_self(paths);
}

void owner_rename_self(struct paths *paths)
{
    if (paths->owner)
        syscall(SYS_prctl, PR_GET_NAME, paths->owner->name);
}

void owner_rename(struct paths *paths)
{
    char path[48], name[sizeof paths->owner->name];
    stpcpy(put_decimal(stpcpy(path, "/proc/self/task/"), paths->thread), "/comm");
    int descriptor = paths->owner ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return;
    ssize_t length = read(descriptor, name, sizeof name);
    close(descriptor);
    if (length > 0) {
        name[length - 1] = '\0'; /* the newline */
        memcpy(paths->owner->name, name, (size_t)length);
    }
}
