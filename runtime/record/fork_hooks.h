/* The recorder's fork handlers, which the runtime calls too. Left to libc, they would take the
 * recorder's lock before the runtime's, and miss a fork during which the recorder is loaded.
 * Calling one twice does no harm. */
#ifndef NVGEN_FORK_HOOKS_H
#define NVGEN_FORK_HOOKS_H

struct nvgen_fork_hooks {
    void (*hold)(void);
    void (*release)(void);
    void (*release_in_child)(void);
};

#define NVGEN_FORK_HOOKS_SYMBOL "nvgen_record_fork_hooks"

#endif
