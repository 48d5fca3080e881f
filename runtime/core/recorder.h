/* What the recorder offers the runtime, beyond NVTX. */
#ifndef NVGEN_RECORDER_H
#define NVGEN_RECORDER_H

/* Its fork handlers. Left to libc, they would take the recorder's lock before the runtime's, and
 * miss a fork during which the recorder is loaded. Calling one twice does no harm. */
struct nvgen_fork_hooks {
    void (*hold)(void);
    void (*release)(void);
    void (*release_in_child)(void);
};

#define NVGEN_FORK_HOOKS_SYMBOL "nvgen_record_fork_hooks"

/* A void function of no arguments: a signal handler has left this thread's last event by longjmp.
 */
#define NVGEN_RECOVER_SYMBOL "nvgen_record_recover"

/* The label and a closing bracket follow. */
#define NVGEN_THROTTLED_MARK "nvgen::throttled("

#endif
