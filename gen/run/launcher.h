/* What a parallel launcher has told this process. */
#ifndef RUN_LAUNCHER_H
#define RUN_LAUNCHER_H

struct launch {
    long rank, size; /* 0 and 1 outside a parallel job; the size is 0 if it is unknown */
    const char *job; /* differs from launch to launch; null where the launcher has no such thing */
};

struct launch read_launch(void);

#endif
