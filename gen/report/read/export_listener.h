/* The events of an Nsight Systems export, and how a listener gets them. */
#ifndef REPORT_READ_EXPORT_LISTENER_H
#define REPORT_READ_EXPORT_LISTENER_H

#include "report/read/export_file.h"
#include "report/read/profile.h"

struct export_process {
    uint64_t pid;
    int32_t rank; /* or -1 */
    const char *name;
    int64_t id; /* no other process of the file has the same */
    void *data; /* the listener's */
};

struct export_thread {
    uint64_t tid;
    const char *name; /* may be null */
    void *data;       /* the listener's */
};

/* An event's texts are interned, and its times count from the start of the capture. */
struct export_event {
    struct export_process *process;
    struct export_thread *thread; /* of GPU work, the one that launched it; null if unknown */
    int64_t start, end;

    /* A range or a mark. One that never ended lasts until the export's last event. */
    struct range range;
    bool is_unclosed, ends_elsewhere;
    uint64_t bytes;     /* that a span of the category `memory` holds */
    const char *fields; /* its payload as a JSON object, if asked for; not kept; may be null */

    /* GPU work. */
    const char *work, *device;
    int64_t launched;
    uint64_t stream;
    bool is_copy; /* or a memset */

    const char *call; /* the name of a CUDA function, without its version */
};

/* A process's ranges come in the order of their starts, the outer first, and GPU work among them by
 * the start of its launch call. Each process is entered and left once. */
struct export_listener {
    void (*enter)(void *data, struct export_process *process);
    void (*range)(void *data, const struct export_event *event);
    void (*work)(void *data, const struct export_event *event);
    void (*leave)(void *data);
    bool wants_fields;
    /* These may be null. The first gets the CUDA calls, among the ranges. The second gets all GPU
     * work once more, in the order of its starts on the devices, before any process is entered. */
    void (*call)(void *data, const struct export_event *event);
    void (*execution)(void *data, const struct export_event *event);
};

#endif
