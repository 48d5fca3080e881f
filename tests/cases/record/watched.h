/* `nvgen run` looks at the command's processes every 50 ms, or later on a busy machine. Each time
 * it stamps the header of their files, so a process can wait until it has been seen. */
#ifndef WATCHED_H
#define WATCHED_H

#include <fcntl.h>
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The process must have recorded something. Gives up after about 30 s. */
static void await_looks(int looks)
{
    enum { EXIT_TICKS_OFFSET = 64 };
    char pattern[4096];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/*-%d-0.nvt", getenv("NVGEN_TRACE"), getpid());
    if (glob(pattern, 0, NULL, &found) != 0)
        abort();
    int file = open(found.gl_pathv[0], O_RDONLY);
    uint64_t stamp, before = 0;
    for (int i = 0; i < 3000 && looks > 0; i++) {
        if (pread(file, &stamp, sizeof stamp, EXIT_TICKS_OFFSET) != sizeof stamp)
            abort();
        looks -= i && stamp != before;
        before = stamp;
        usleep(10000);
    }
    close(file);
    globfree(&found);
}

#endif
