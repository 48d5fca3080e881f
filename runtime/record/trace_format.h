/* The trace format, shared by the recorder and the report. docs/trace-format.md describes it.
 *
 * A process's file is a header and then records, in the writer's byte order. It is written in place
 * through a shared mapping, so all that was counted outlives a crash. Readers skip records of a
 * type that they do not know; a new type therefore needs no new format number. */
#ifndef NVGEN_TRACE_FORMAT_H
#define NVGEN_TRACE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRACE_DIRECTORY_VARIABLE "NVGEN_TRACE"
#define TRACE_TIMELINE_VARIABLE "NVGEN_TIMELINE"
#define TRACE_SUFFIX ".nvt"
#define TRACE_MAGIC "nvgentrc"
#define TRACE_NANOSECOND (UINT64_C(1) << 32)

/* Records start on a cache line, so that no two threads write to one. */
enum { TRACE_FORMAT = 1, TRACE_ALIGNMENT = 64 };

enum {
    TRACE_EXITED = 1,       /* the process reached its exit handlers */
    TRACE_TRUNCATED = 2,    /* the file could not grow, so some ranges are missing */
    TRACE_NAMES_CAPPED = 4, /* some labels stand in for several */
    TRACE_HAS_TIMELINE = 8,
    TRACE_INTERRUPTED = 16,    /* events that came while the recorder was at work are missing */
    TRACE_UNSTEADY_CLOCK = 32, /* the ticks jumped, or changed their rate */
    TRACE_LEVEL_HID_RANGES = 1 << 16
};

enum { TRACE_HAS_WINDOW = 1 << 24 };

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

enum trace_type {
    TRACE_PADDING,
    TRACE_NODE,
    TRACE_PROBLEM,
    TRACE_SPACE,
    TRACE_HOLDER,
    TRACE_THREAD,
    TRACE_CATEGORY,
    TRACE_EVENTS,
    TRACE_JOB,
    TRACE_PROCESS,
    TRACE_OWNER,
    TRACE_TIMES,
    TRACE_LAST_CALL,
    TRACE_COSTS = 16,
    TRACE_EXTRA,
    TRACE_WINDOW = 32,
    TRACE_SNAPSHOT = 33
};

struct trace_record {
    uint32_t type;
    uint32_t size; /* of the whole record: a multiple of TRACE_ALIGNMENT */
};

enum trace_kind { TRACE_SCOPED, TRACE_UNIQUE, TRACE_MARK };

/* A range on one call path of one thread. Three strings follow: domain, label, category. In a
 * file with a trace_costs there is a fourth: the digit of its way in. */
struct trace_node {
    struct trace_record record;
    uint64_t parent; /* the file offset of the scoped node around it, or 0 */
    uint64_t begun, ended;
    uint64_t ticks;  /* in all that ended */
    uint64_t latest; /* when it last began or, if scoped, ended */
    uint32_t thread; /* the first to use it; its trace_owner tells of others */
    uint32_t color;  /* ARGB, or 0 */
    uint32_t kind;
    uint32_t category; /* its number, or 0 */
};

/* Comes before all nodes. */
struct trace_process {
    struct trace_record record;
    uint64_t age_ns; /* at the header's start */
    uint64_t birth;  /* the kernel's figure for its start, which exec keeps; or 0 */
};

/* The thread of the nodes that follow with its id. */
struct trace_owner {
    struct trace_record record;
    uint32_t thread;
    uint32_t first_thread; /* those that have the same one here ran one after another */
    uint64_t threads;      /* more than 1 if later ones went on in its nodes */
    /* When its outermost range went on here after a fork or a move; 0 unless that is still open. */
    uint64_t inherited_since;
    char name[16]; /* the system's */
    /* The node of its last call that was only counted, in units of TRACE_ALIGNMENT; or 0. */
    uint32_t last_counted, reserved;
};

enum { TRACE_TIME_BITS = 3, TRACE_TIME_STEPS = 1 << TRACE_TIME_BITS };

/* The calls of a node's label, on any path of its thread, whose ticks lay within one doubling. */
struct trace_times {
    struct trace_record record;
    uint32_t node; /* its offset, in units of TRACE_ALIGNMENT */
    uint32_t shift;
    uint64_t least, most;
    uint32_t counts[TRACE_TIME_STEPS]; /* by (ticks >> shift) % TRACE_TIME_STEPS */
};

#define TRACE_NO_CALL UINT64_MAX

/* The one call of that label which is not yet among those. */
struct trace_last_call {
    struct trace_record record;
    uint32_t node, reserved;
    uint64_t ticks; /* or TRACE_NO_CALL */
};

enum { TRACE_WAYS = 4, TRACE_COST_PARTS = 16 };

/* What one call costs on each way in, in sixteenths of a tick. */
struct trace_costs {
    struct trace_record record;
    struct trace_cost {
        uint32_t call;
        uint32_t inside;  /* the part of that which its own node has; the rest is in its parent's */
        uint32_t counted; /* a call that is only counted */
    } of[TRACE_WAYS];
};

/* More counters of a node, or of a thread outside its ranges. All but the last only grow. */
struct trace_extra {
    struct trace_record record;
    uint32_t node; /* its offset, in units of TRACE_ALIGNMENT; or 0 */
    uint32_t thread;
    uint64_t own_ns;     /* of nvgen's work while this was the innermost range */
    uint64_t opening_ns; /* of its expressions and its sampling, which are in its parent's time */
    uint64_t counted;    /* calls that were throttled, and are not among the node's */
    uint64_t estimated_calls, estimated_ticks; /* those of them that a later call has stood for */
    uint64_t uncertain_ticks; /* of its parent's own time, which may have passed in those calls */
};

enum {
    TRACE_COUNTERS_AT = offsetof(struct trace_extra, own_ns),
    TRACE_COUNTERS_SIZE = sizeof(struct trace_extra) - TRACE_COUNTERS_AT
};

/* With --window. One string follows: the label. */
struct trace_window {
    struct trace_record record;
    uint64_t first, last; /* `last` is 0 if the window runs to the end */
    uint64_t calls;       /* of the label, so far */
};

/* The records that a snapshot copies. What changes in one must lie in its first 64 bytes. */
static inline bool trace_has_counters(uint32_t type)
{
    return type == TRACE_NODE || type == TRACE_TIMES || type == TRACE_LAST_CALL ||
           type == TRACE_SPACE || type == TRACE_HOLDER || type == TRACE_EXTRA;
}

/* The first is taken when the window opens, and the second when it closes. Copies follow, in the
 * order of their offsets, and then open ranges. */
struct trace_snapshot {
    struct trace_record record;
    uint64_t ticks; /* 0 until it is whole */
    uint32_t copies, open_ranges;
};

enum { TRACE_COPIED_WORDS = TRACE_ALIGNMENT / sizeof(uint64_t) };

struct trace_copy {
    uint64_t offset;
    uint64_t words[TRACE_COPIED_WORDS];
};

/* A unique range; or, with an id of 0, a scoped one that went on in this node after a fork or a
 * move. Other scoped ranges are told by their nodes' counters. */
struct trace_open {
    uint64_t node, since, id;
};

enum trace_problem_kind {
    TRACE_UNMATCHED_POP,
    TRACE_UNKNOWN_END,
    TRACE_WRONG_DOMAIN,
    TRACE_IGNORED,
    TRACE_ABANDONED,
    TRACE_UNCLOSED /* the runtime ended it at exit; other open ranges show in their nodes */
};

/* Misuse of NVTX, or what was not kept. Two strings follow: domain, label. */
struct trace_problem {
    struct trace_record record;
    uint64_t count;
    uint32_t kind;
    uint32_t reserved;
};

/* A memory space. Two strings follow: domain, label. */
struct trace_space {
    struct trace_record record;
    uint64_t bytes, peak;
};

/* What one node holds of a space. At the space's peak that was `at_peak` if `peak` is the space's,
 * and otherwise `bytes`. */
struct trace_holder {
    struct trace_record record;
    uint64_t node, space; /* offsets */
    uint64_t bytes, at_peak, peak;
};

/* The name of a thread or a category; two strings follow: domain, name. Or a job's number of ranks.
 */
struct trace_name {
    struct trace_record record;
    uint32_t number;
    uint32_t reserved;
};

/* Part of a timeline. Events follow, in one thread's order. */
struct trace_events {
    struct trace_record record;
    uint32_t used; /* bytes of them */
    uint32_t thread;
};

enum trace_event_type {
    TRACE_PUSH,
    TRACE_POP,
    TRACE_POP_CROSSING, /* while a range of another domain is open inside it */
    TRACE_INSTANT,
    /* These have a word of their own: the range's id, the space's bytes, the next events' thread,
       the offset of the node that an open range had until one around it ended. */
    TRACE_START,
    TRACE_END,
    TRACE_LEVEL,
    TRACE_SWITCH,
    TRACE_MOVE,
    /* The subject is a trace_extra, whose counters follow the word as they were at that tick. The
       word is a tick up to which no further call was counted there. */
    TRACE_COUNTERS
};

static inline bool trace_event_has_word(unsigned type)
{
    return type >= TRACE_START;
}

/* After its word, if any, come a payload's fields: a type, a name with its terminator, and either 8
 * bytes or text with its terminator. */
struct trace_event {
    uint64_t ticks;
    uint32_t subject; /* the offset of its node or space, in units of TRACE_ALIGNMENT */
    uint16_t type;
    uint16_t words; /* of 8 bytes, that follow */
};

enum trace_field {
    TRACE_NO_FIELD,
    TRACE_SIGNED,
    TRACE_UNSIGNED,
    TRACE_FLOAT,
    TRACE_DOUBLE,
    TRACE_ADDRESS,
    TRACE_TEXT
};

_Static_assert(sizeof(struct trace_event) == 16, "the format is fixed");
_Static_assert(sizeof(struct trace_header) == 256, "the format is fixed");
_Static_assert(sizeof(struct trace_node) == 64, "the format is fixed");
_Static_assert(sizeof(struct trace_times) == 64, "the format is fixed");
_Static_assert(sizeof(struct trace_costs) == 56, "the format is fixed");
_Static_assert(sizeof(struct trace_extra) == 64, "the format is fixed");
_Static_assert(sizeof(struct trace_problem) == 24, "the format is fixed");

#endif
