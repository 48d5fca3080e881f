#include "run/watch.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "core/run.h"
#include "host/lock.h"
#include "host/process.h"
#include "record/trace_format.h"
#include "run/rotation.h"
#include "run/strays.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_UNRECORDED = 10000 };

static void add(struct watch *watch, const char *name, const char *prefix)
{
    if (starts_with(name, prefix) && ends_with(name, TRACE_SUFFIX) &&
        !map_get(&watch->known, name)) {
        map_add(&watch->known, name = copy(name));
        push(&watch->files, {.path = path_from(watch->directory, name),
                             .pid = strtol(name + strlen(prefix), NULL, 10)});
    }
}

static void find_files(struct watch *watch)
{
    char prefix[sizeof((struct trace_header *)0)->host + 1] = "", name[NAME_MAX], path[PATH_MAX];
    gethostname(prefix, sizeof prefix - 2);
    prefix[strlen(prefix)] = '-';
    for (size_t i = watch->files.count; watch->only_command; i++) {
        snprintf(name, sizeof name, "%s%ld-%zu" TRACE_SUFFIX, prefix, watch->command, i);
        snprintf(path, sizeof path, "%s/%s", watch->directory, name);
        if (!is_file(path))
            return;
        add(watch, name, prefix);
    }
    DIR *directory = opendir(watch->directory);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        add(watch, entry->d_name, prefix);
    if (directory)
        closedir(directory);
}

/* 0 if it is gone. */
static uint64_t peak_of(long pid)
{
    char text[4096];
    snprintf(text, sizeof text, "/proc/%ld/status", pid);
    int status = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = status < 0 ? 0 : read(status, text, sizeof text - 1);
    if (status >= 0)
        close(status);
    text[size > 0 ? size : 0] = '\0';
    const char *line = strstr(text, "VmHWM:");
    return line ? strtoull(line + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

static void stamp(int descriptor, const struct trace_header *header, bool is_alive, uint64_t peak)
{
    double ns = (double)unix_ns() - (double)header->start_unix_ns;
    uint64_t fields[] = {header->exit_ticks,
                         peak > header->peak_rss_bytes ? peak : header->peak_rss_bytes};
    if (is_alive && ns > 0)
        fields[0] =
            header->start_ticks + (uint64_t)(ns * TRACE_NANOSECOND / (double)header->tick_length);
    ssize_t written =
        pwrite(descriptor, fields, sizeof fields, offsetof(struct trace_header, exit_ticks));
    (void)written;
}

/* The recorder's mapping holds a lock on its file, which exec gives up. `last_peak` is 0 until the
 * command has ended. */
static void look_at(struct watched *file, bool just_ended, uint64_t last_peak)
{
    struct trace_header header;
    int descriptor = open(file->path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (read(descriptor, &header, sizeof header) == sizeof header && header.tick_length) {
        uint64_t peak = file->is_gone ? 0 : peak_of(file->pid);
        bool was_there = !file->is_gone;
        file->has_exited = header.flags & TRACE_EXITED;
        file->is_gone = file->has_exited || !peak || lock_file(descriptor, LOCK_IF_FREE);
        peak = file->is_gone ? last_peak : peak;
        file->peak_rss_bytes = peak > header.peak_rss_bytes ? peak : header.peak_rss_bytes;
        if (!file->has_exited)
            stamp(descriptor, &header, !file->is_gone || (was_there && just_ended), peak);
    }
    close(descriptor);
}

struct watch start_watch(struct run run)
{
    struct sockaddr_un address;
    int complaints = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(complaints, (struct sockaddr *)&address, run_address(run.id, &address)) != 0)
        warning("cannot make a socket: %s; a process that cannot write the trace will go unnoticed",
                strerror(errno));
    return (struct watch){run.directory, run.launch.size != 1, .complaints = complaints};
}

/* Anybody may send these. */
static void take_complaints(struct watch *watch)
{
    char text[LONGEST_COMPLAINT];
    for (ssize_t size; watch->unrecorded.count < MOST_UNRECORDED &&
                       (size = recv(watch->complaints, text, sizeof text, 0)) > 0;)
        push(&watch->unrecorded, printable(copy_bytes(text, (size_t)size)));
}

void watch_processes(void *data, long command)
{
    struct watch *watch = data;
    watch->command = command;
    take_complaints(watch);
    /* A search costs more, so after the first second there is one a second. */
    if (watch->looks % (watch->looks < 20 ? 2 : 20) == 0)
        find_strays(command, &watch->strays, &watch->unrecorded);
    size_t known = watch->files.count;
    if (watch->looks++ % (1 + known / 64) == 0)
        find_files(watch);
    if (!known && watch->files.count) /* the command has started, and may need the room */
        drop_displaced_trace(watch->directory);
    each (file, watch->files)
        if (!file->is_gone)
            look_at(file, false, 0);
}

void end_watch(struct watch *watch, uint64_t peak_rss_bytes)
{
    take_complaints(watch);
    close(watch->complaints);
    find_files(watch);
    struct watched *unfinished = NULL;
    each (file, watch->files) {
        if (!file->is_gone)
            look_at(file, true, 0);
        unfinished = file->has_exited ? unfinished : file;
        peak_rss_bytes = file->peak_rss_bytes >= peak_rss_bytes ? 0 : peak_rss_bytes;
    }
    if (unfinished && peak_rss_bytes)
        look_at(unfinished, false, peak_rss_bytes);
}
