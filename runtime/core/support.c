#include "core/support.h"

#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BLOCK_SIZE = 64 * 1024, ALIGNMENT = 16 };

__attribute__((weak, visibility("default"))) void __lsan_register_root_region(const void *start,
                                                                              size_t size);

static void *map_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    if (__lsan_register_root_region) /* the tool's handles are kept here, and are no leak */
        __lsan_register_root_region(memory, size);
    return memory;
}

void *nvgen_allocate(struct nvgen_arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > BLOCK_SIZE / 2)
        return map_memory(size);
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        char *block = map_memory(BLOCK_SIZE);
        if (!block)
            return NULL;
        *arena = (struct nvgen_arena){block, block + BLOCK_SIZE};
    }
    arena->next += size;
    return arena->next - size;
}

char *nvgen_copy(struct nvgen_arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = nvgen_allocate(arena, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

/* FNV-1a. Automatic colours come from it, so it stays as it is. */
uint32_t nvgen_hash(const char *text, size_t length)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 16777619U;
    return hash;
}

/* Without libc where the system call is known: its functions may be wrapped. */
static inline void system_call(long number, long first, void *second, void *third, long fourth)
{
#if defined(__x86_64__) && defined(__LP64__)
    register long r10 __asm__("r10") = fourth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10)
                     : "rcx", "r11", "memory");
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x3 __asm__("x3") = fourth;
    register void *x1 __asm__("x1") = second, *x2 __asm__("x2") = third;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
#else
    syscall(number, first, second, third, fourth);
#endif
}

static uint64_t change_signal_mask(long how, uint64_t mask)
{
    uint64_t old = 0;
    system_call(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
    return old;
}

/* A fault must still reach its handler. libc keeps 32 and 33 for cancellation and setuid. */
uint64_t nvgen_block_signals(void)
{
    uint64_t open = 1ULL << SIGSEGV | 1ULL << SIGBUS | 1ULL << SIGFPE | 1ULL << SIGILL |
                    1ULL << SIGTRAP | 1ULL << SIGSYS | 1ULL << 32 | 1ULL << 33;
    return change_signal_mask(SIG_BLOCK, ~(open >> 1));
}

void nvgen_restore_signals(uint64_t mask)
{
    change_signal_mask(SIG_SETMASK, mask);
}

/* Tells files apart, and is never 0. */
static uint64_t identify_stderr(void)
{
    struct stat status;
    status.st_dev = status.st_ino = 0;
    system_call(SYS_fstat, STDERR_FILENO, &status, NULL, 0);
    return ((uint64_t)status.st_dev << 40 ^ status.st_ino) + 1;
}

static uint64_t first_stderr;

__attribute__((constructor(101))) static void note_stderr(void)
{
    first_stderr = identify_stderr();
}

/* The program may have closed its stderr and opened its data there. A pipe with no reader would
 * kill it. */
void nvgen_warn_plainly(char *line)
{
    struct pollfd broken = {STDERR_FILENO, 0, 0};
    if ((first_stderr && identify_stderr() != first_stderr) || poll(&broken, 1, 0) > 0)
        return;
    size_t length = 0;
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ')
            line[length] = ' ';
    line[length++] = '\n';
    ssize_t written = write(STDERR_FILENO, line, length);
    (void)written;
}

void nvgen_warn(const char *format, ...)
{
    char line[LONGEST_WARNING] = WARNING_PREFIX;
    size_t length = sizeof WARNING_PREFIX - 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    nvgen_warn_plainly(line);
}

void *nvgen_pool_take(struct nvgen_pooled **pool, size_t size)
{
    struct nvgen_pooled *record;
    for (record = LOAD(*pool); record; record = record->next)
        if (!LOAD(record->taken) && !__atomic_exchange_n(&record->taken, 1, __ATOMIC_ACQUIRE))
            return record;

    record = map_memory(size);
    if (!record)
        return NULL;
    record->taken = 1;
    record->next = LOAD(*pool);
    while (!__atomic_compare_exchange_n(pool, &record->next, record, true, __ATOMIC_RELEASE,
                                        __ATOMIC_ACQUIRE))
        continue;
    return record;
}
