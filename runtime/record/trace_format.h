/* The trace format, shared by the recorder and the report. docs/trace-format.md describes it.
 *
 * A process's file is a header and then records, in the writer's byte order. It is written in place
 * through a shared mapping, so all that was counted outlives a crash. Readers skip records of a
 * type that they do not know; a new type therefore needs no new format number. */
#ifndef NVGEN_TRACE_FORMAT_H
#define NVGEN_TRACE_FORMAT_H

#include <stdint.h>

#define TRACE_DIRECTORY_VARIABLE "NVGEN_TRACE"
#define TRACE_SUFFIX ".nvt"
#define TRACE_MAGIC "nvgentrc"
#define TRACE_NANOSECOND (UINT64_C(1) << 32)

/* Records start on a cache line, so that no two threads write to one. */
enum { TRACE_FORMAT = 1, TRACE_ALIGNMENT = 64 };

enum {
    TRACE_EXITED = 1,   /* the process reached its exit handlers */
    TRACE_TRUNCATED = 2 /* the file could not grow, so some ranges are missing */
};

struct trace_header {
    char magic[8];
    uint32_t format;
    uint32_t size; /* where the first record starts */
    uint64_t end;  /* where the last whole record ends */
    uint32_t flags;
    int32_t rank; /* in a parallel job, or -1 */
    uint32_t pid, parent_pid;
    uint64_t tick_length; /* TRACE_NANOSECOND is 1 ns */
    uint64_t start_ticks;
    uint64_t start_unix_ns; /* the same moment, to line up processes and hosts */
    uint64_t exit_ticks;
    uint64_t peak_rss_bytes;
    char host[80];
    char command[96];
};

enum trace_type { TRACE_PADDING, TRACE_NODE, TRACE_PROBLEM };

struct trace_record {
    uint32_t type;
    uint32_t size; /* of the whole record: a multiple of TRACE_ALIGNMENT */
};

enum trace_kind { TRACE_SCOPED, TRACE_UNIQUE, TRACE_MARK };

/* A range on one call path of one thread. Three strings follow: domain, label, category. */
struct trace_node {
    struct trace_record record;
    uint64_t parent; /* the file offset of the scoped node around it, or 0 */
    uint64_t begun, ended;
    uint64_t ticks;  /* in all that ended */
    uint64_t latest; /* when it last began or, if scoped, ended */
    uint32_t thread; /* the first to use it: an ended thread leaves its nodes to a later one */
    uint32_t color;  /* ARGB, or 0 */
    uint32_t kind;
    uint32_t reserved;
};

enum trace_problem_kind { TRACE_UNMATCHED_POP, TRACE_UNKNOWN_END, TRACE_WRONG_DOMAIN };

/* Misuse of NVTX. Two strings follow: domain, label. */
struct trace_problem {
    struct trace_record record;
    uint64_t count;
    uint32_t kind;
    uint32_t reserved;
};

_Static_assert(sizeof(struct trace_header) == 256, "the format is fixed");
_Static_assert(sizeof(struct trace_node) == 64, "the format is fixed");
_Static_assert(sizeof(struct trace_problem) == 24, "the format is fixed");

#endif
