#include "toolchain/nsys.h"

#include "base/diagnostics.h"
#include "base/files.h"
#include "toolchain/process.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define STEM "rank-"

const char *find_nsys(const char *purpose)
{
    const char *named = variable("NSYS");
    const char *path = named && strchr(named, '/') ? named : find_program(named ? named : "nsys");
    if (path && is_file(path) && access(path, X_OK) == 0)
        return path;
    if (named)
        error("%s needs nsys, but NSYS names '%s', which is no program", purpose, named);
    else
        error("%s needs nsys: install Nsight Systems, and put it on PATH or name it in NSYS",
              purpose);
    return NULL;
}

bool is_nsys_report(const char *path)
{
    return index_of((const char *const[]){"nsys-rep", "qdrep", NULL}, extension_of(path)) >= 0;
}

/* nsys fills in patterns such as %p. */
static const char *as_output(const char *path)
{
    buffer plain = {0};
    for (const char *at = path; *at; at++)
        appendf(&plain, *at == '%' ? "%%%c" : "%c", *at);
    return text_of(plain);
}

const char *export_report(const char *report)
{
    const char *nsys = find_nsys(format("reading '%s'", report));
    if (!nsys)
        return NULL;
    const char *parent = absolute_path(variable("TMPDIR") ? variable("TMPDIR") : "/tmp");
    const char *directory = mkdtemp(format("%s/nvgen-XXXXXX", parent));
    if (!directory) {
        error("cannot write in '%s': %s; name another directory in TMPDIR", parent,
              strerror(errno));
        return NULL;
    }
    const char *path = path_from(directory, "export" NSYS_EXPORT_SUFFIX);
    buffer progress = {0};
    if (run_tool(STRINGS(nsys, "export", "--type=sqlite", "--include-json=true", "--output",
                         as_output(path), absolute_path(report)),
                 &progress) == 0 &&
        is_file(path))
        return path;
    remove_directory(directory);
    error_at((struct place){.file = report},
             "nsys could not export this report; it may be damaged, or from a newer nsys");
    return NULL;
}

const char *capture_stem(const char *directory, long rank)
{
    return format("%s/" STEM "%ld", directory, rank);
}

int32_t rank_of_capture(const char *name)
{
    enum { MOST_DIGITS = 8 };
    if (!starts_with(name, STEM))
        return -1;
    const char *number = name + strlen(STEM), *suffix = number + strspn(number, "0123456789");
    return suffix > number && suffix - number <= MOST_DIGITS &&
                   (equal(suffix, NSYS_REPORT_SUFFIX) || equal(suffix, NSYS_EXPORT_SUFFIX))
               ? (int32_t)strtol(number, NULL, 10)
               : -1;
}
