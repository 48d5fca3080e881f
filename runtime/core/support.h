/* What the runtime and the recorder both need, without malloc or stdio: either may be wrapped, or
 * be the code that a signal interrupted. */
#ifndef NVGEN_SUPPORT_H
#define NVGEN_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)

/* 2^64 divided by the golden ratio. Its multiples spread evenly, and keep step with no period. */
#define GOLDEN_RATIO 0x9E3779B97F4A7C15ULL

/* The struct that has `pointer` as that member, which may be null. */
#define CONTAINER(pointer, type, member)                                                           \
    __extension__({                                                                                \
        const void *inside = (pointer);                                                            \
        inside ? (type *)((uintptr_t)inside - offsetof(type, member)) : NULL;                      \
    })

/* Orders this thread's memory accesses against its own signal handlers. */
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Memory that lasts as long as the process. Each arena needs one owner at a time. */
struct nvgen_arena {
    char *next, *end;
};

/* Zeroed memory, or null. */
void *nvgen_allocate(struct nvgen_arena *arena, size_t size);
char *nvgen_copy(struct nvgen_arena *arena, const char *text);

uint32_t nvgen_hash(const char *text, size_t length);

/* Blocks the signals that can come at any moment, and gives the mask to go back to. */
uint64_t nvgen_block_signals(void);
void nvgen_restore_signals(uint64_t mask);

/* One line on stderr. */
void nvgen_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same without stdio, which takes kilobytes of stack. It changes the line. */
#define WARNING_PREFIX "nvgen: "
enum { LONGEST_WARNING = 512 };
void nvgen_warn_plainly(char *line);

/* Per-thread records start with this. A thread that ends leaves its record to the next one, so
 * memory follows the number of threads that are alive at once. */
struct nvgen_pooled {
    struct nvgen_pooled *next;
    int taken;
};

/* A record that an ended thread left, or a zeroed one, or null. */
void *nvgen_pool_take(struct nvgen_pooled **pool, size_t size);

static inline void nvgen_pool_give(struct nvgen_pooled *record)
{
    STORE(record->taken, 0);
}

#endif
