/* What the recorder offers the runtime, beyond NVTX. */
#ifndef NVGEN_RECORDER_H
#define NVGEN_RECORDER_H

#define NVGEN_FORK_HOOKS_SYMBOL "nvgen_record_fork_hooks"
#define NVGEN_SERVICES_SYMBOL "nvgen_record_services"

/* A void function of no arguments: a signal handler has left this thread's last event by longjmp.
 */
#define NVGEN_RECOVER_SYMBOL "nvgen_record_recover"

/* The label and a closing bracket follow. */
#define NVGEN_THROTTLED_MARK "nvgen::throttled("

#include <stdbool.h>
#include <stdint.h>

/* Its fork handlers. Left to libc, they would take the recorder's lock before the runtime's, and
 * miss a fork during which the recorder is loaded. Calling one twice does no harm. */
struct nvgen_fork_hooks {
    void (*hold)(void);
    void (*release)(void);
    void (*release_in_child)(void);
};

/* Which ranges to throttle: by what they cost the run, or by their calls and their mean time. All
 * is zero if throttling is off. */
struct nvgen_throttle {
    uint64_t calls, mean_ns;
    bool by_cost;
};

/* Lets so many calls of a label, from one path of one thread, pass without a range. The runtime
 * counts each of them in the trace itself. */
struct nvgen_pass {
    int64_t left;
    uint64_t *counted;
    uint32_t *last_counted, node; /* each call leaves the second there, in case it never returns */
    const uint64_t *pulse;
    uint64_t seen_pulse; /* the pass is void once those two differ */
};

/* The passes of the calls from one path, by their label's number. Any may be null. */
struct nvgen_passes {
    uint64_t count;
    struct nvgen_pass *of[];
};

/* The recorder's record of a path starts with this. */
struct nvgen_caller {
    struct nvgen_passes *passes; /* may be null */
};

/* A variable of the recorder's, which lasts as long as its thread. It points to where the thread's
 * innermost open path is noted, or is null while the recorder has no record of the thread. */
typedef struct nvgen_caller *const *nvgen_innermost;

/* The ways in, whose calls differ in cost. The first is NVTX by hand. */
enum nvgen_way { WAY_DIRECT, WAY_WRAPPER, WAY_THUNK, WAY_GUARD, WAYS };

/* Makes so many calls of an empty function: straight, or else through one way in. */
enum nvgen_take { TAKE_PLAIN, TAKE_RECORDED, TAKE_COUNTED };
typedef void nvgen_rehearse_fn(const nvgen_innermost *innermost, unsigned calls,
                               enum nvgen_take take);

/* The domain and the label of those calls, and that label's number. */
#define REHEARSAL_NAME "nvgen"
enum { REHEARSAL_NUMBER = 1 };

struct nvgen_services {
    /* Pops a range that may be throttled. `*number` is its label's, which the recorder fills in.
     * Gives null, unless the next calls from that path have a pass. */
    const nvgen_innermost *(*pop)(void *domain, uint32_t *number, const struct nvgen_throttle *);

    /* Whether the calls that pass are missing from a timeline. */
    bool (*has_timeline)(void);

    /* The runtime has just taken that long on this thread: to open the innermost range, or else
     * inside it. This may come before the recorder has started. */
    void (*spend)(uint64_t ns, bool on_opening);

    /* Finds what a call costs, and records none. Signals must be blocked. */
    void (*measure)(enum nvgen_way way, nvgen_rehearse_fn *rehearse);

    /* Tells by which way the calls of a registered label come. */
    void (*set_way)(void *domain, void *label, enum nvgen_way way);

    /* The level has kept some range from being opened. */
    void (*hidden)(void);

    /* The next pop in that domain is of a range with that label whose call has not returned. If
     * `was_left`, it never will, and nobody knows since when. Otherwise the process is ending. */
    void (*unreturned)(const void *domain, const char *label, bool was_left);

    /* How many ranges of that domain the thread has open; or -1 if the recorder cannot tell, or the
     * name of the innermost does not start with that label. */
    int (*depth)(const void *domain, const char *label);
};

#endif
