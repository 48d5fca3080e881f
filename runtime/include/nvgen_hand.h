/* How nvgen.h's macros reach the runtime. Programs are compiled against it, so like nvgen_wrap.h it
 * only ever grows. Use nvgen.h.
 *
 * No static variable remembers anything here: it would keep the first of a varying name, is not
 * allowed in a C inline function, and in a template would stop dlclose from unloading. */
#ifndef NVGEN_HAND_H
#define NVGEN_HAND_H

#include "nvgen_base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NVGEN_ASK_DECIDE, /* reads the level, looks for a tool, and gives the threshold */
    NVGEN_ASK_PUSH,   /* a scope that longjmp or an exception may leave without a word */
    NVGEN_ASK_OWNED,  /* a scope that a destructor ends */
    NVGEN_ASK_POP,
    NVGEN_ASK_MARK,
    NVGEN_ASK_START,
    NVGEN_ASK_END
};

enum { NVGEN_UNDECIDED = 0x7fffffff };

struct nvgen_request {
    nvgen_word what; /* NVGEN_ASK_* */
    const char *lib, *name;
    const char *function; /* null if the name was formatted */
    nvgen_word id;
};

/* The highest level that is on: none with no tool, and NVGEN_UNDECIDED until somebody asks. */
NVGEN_PUBLIC extern int nvgen_threshold;
/* Whether an id or a span has ever begun. */
NVGEN_PUBLIC extern int nvgen_ids_in_use;

/* `stack` is the caller's stack pointer and `place` its code. A scope gives a token to pop, or 0.
 */
NVGEN_PUBLIC nvgen_word nvgen_request_from(const struct nvgen_request *request, void *stack,
                                           void *place);
NVGEN_PUBLIC nvgen_word nvgen_request_here(const struct nvgen_request *request);
/* The text in this thread's buffer, or null. */
NVGEN_PUBLIC const char *nvgen_format(const char *format, ...)
    __attribute__((__format__(__printf__, 1, 2)));

#ifdef __cplusplus
}
#define NVGEN_NULL __null
#define NVGEN_ASK_SCOPE NVGEN_ASK_OWNED
#define NVGEN_FUNCTION_NAME __PRETTY_FUNCTION__
#define NVGEN_INLINE inline __attribute__((__always_inline__))
#else
#define NVGEN_NULL 0
#define NVGEN_ASK_SCOPE NVGEN_ASK_PUSH
#define NVGEN_FUNCTION_NAME __func__
/* Not static, which a C inline function could not call. */
#define NVGEN_INLINE extern __inline__ __attribute__((__always_inline__, __gnu_inline__))
#endif

#define NVGEN_READ(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)

#if defined(__x86_64__) && defined(__LP64__) && defined(__SSE2__) && !defined(NVGEN_PORTABLE)
/* In both of the assembler's dialects. */
#define NVGEN_MOVE_STACK(by) "lea {" by "(%%rsp), %%rsp|rsp, [rsp" by "]}\n\t"
#define NVGEN_CALL(function)                                                                       \
    "call {*" function "@GOTPCREL(%%rip)|QWORD PTR [rip + " function "@GOTPCREL]}\n\t"
#define NVGEN_CLOBBERS                                                                             \
    "cc", "memory", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",        \
        "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "st", "st(1)", "st(2)",      \
        "st(3)", "st(4)", "st(5)", "st(6)", "st(7)"
#endif

NVGEN_EVERYWHERE NVGEN_INLINE nvgen_word nvgen_ask(int what, const char *lib, const char *name,
                                                   const char *function, nvgen_word id)
{
    nvgen_word answer = (nvgen_word)what;
#ifdef NVGEN_CLOBBERS
    /* Around a C call the compiler would spill the function's arguments, even while all is off.
     * This one keeps the general registers. The request goes on the stack, below the red zone. */
    __asm__ __volatile__(
        NVGEN_MOVE_STACK("-128") "push{q} %4\n\tpush{q} %3\n\tpush{q} %2\n\tpush{q} %1\n\tpush{q} "
                                 "%5\n\t" NVGEN_CALL(
                                     "nvgen_request_preserving") "pop{q} "
                                                                 "%0\n\t" NVGEN_MOVE_STACK("+16"
                                                                                           "0")
        : "=r"(answer)
        : "r"(lib), "r"(name), "r"(function), "re"(id), "re"(answer)
        : NVGEN_CLOBBERS);
    return answer;
#else
    struct nvgen_request request = {answer, lib, name, function, id};
    return nvgen_request_here(&request);
#endif
}

NVGEN_INLINE int nvgen_is_on(int level)
{
    if (__builtin_expect(level > NVGEN_READ(nvgen_threshold), 1))
        return 0;
    int threshold = __atomic_load_n(&nvgen_threshold, __ATOMIC_ACQUIRE);
    if (threshold == NVGEN_UNDECIDED)
        threshold = (int)nvgen_ask(NVGEN_ASK_DECIDE, "", "", "", 0);
    return level > NVGEN_LEVEL_NONE && level <= threshold;
}

/* Apart from the formatting, whose arguments may move the stack pointer that places the scope. */
NVGEN_INLINE nvgen_word nvgen_ask_formatted(const char *lib, const char *name)
{
    return name ? nvgen_ask(NVGEN_ASK_SCOPE, lib, name, NVGEN_NULL, 0) : 0;
}

NVGEN_INLINE void nvgen_scope_end(const nvgen_word *token)
{
    if (__builtin_expect(*token != 0, 0))
        nvgen_ask(NVGEN_ASK_POP, "", "", "", *token);
}

#define NVGEN_WHEN_ON(level, call) (nvgen_is_on(level) ? (call) : 0)

#define NVGEN_JOIN(a, b) a##b
#define NVGEN_NUMBERED(name, number) NVGEN_JOIN(name, number)

#ifdef __cplusplus
struct nvgen_guard {
    nvgen_word token;
    NVGEN_INLINE ~nvgen_guard() { nvgen_scope_end(&token); }
};
#define NVGEN_GUARD(token) const nvgen_guard NVGEN_NUMBERED(nvgen_scope, __COUNTER__) = {token}
#else
#define NVGEN_GUARD(token)                                                                         \
    const nvgen_word NVGEN_NUMBERED(nvgen_scope, __COUNTER__)                                      \
        __attribute__((__cleanup__(nvgen_scope_end), __unused__)) = (token)
#endif

#endif
