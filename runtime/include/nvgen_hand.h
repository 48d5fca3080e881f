/* How nvgen.h's macros and an overlay's guards reach the runtime. Use nvgen.h. */
#ifndef NVGEN_HAND_H
#define NVGEN_HAND_H

#include "nvgen_base.h"
#ifdef NVGEN_SYSTEM_HEADERS
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NVGEN_ASK_DECIDE, /* reads the level, looks for a tool, and gives the threshold */
    NVGEN_ASK_PUSH,   /* a scope that longjmp or an exception may leave without a word */
    NVGEN_ASK_OWNED,  /* a scope that a destructor ends */
    NVGEN_ASK_MARK,
    NVGEN_ASK_START,
    NVGEN_ASK_END,
    NVGEN_ASK_CONSTANT = 256 /* times the level, added to a scope whose names never change */
};

enum { NVGEN_UNDECIDED = 0x7fffffff };

struct nvgen_request {
    nvgen_word NVGEN_MEMBER(what); /* NVGEN_ASK_* */
    const char *NVGEN_MEMBER(lib), *NVGEN_MEMBER(name);
    const char *NVGEN_MEMBER(function); /* null if the name was formatted */
    nvgen_word NVGEN_MEMBER(id);        /* for a scope or a mark, its cell or 0 */
};

/* A cell is where one place in the code keeps its site record: 0 at first, and NVGEN_CELL_OFF if it
 * is filtered out. Neither ever needs resetting, since the level is tested apart. */
typedef __UINTPTR_TYPE__ nvgen_cell;
enum { NVGEN_CELL_OFF = 1 };

/* The highest level that is on: none with no tool, and NVGEN_UNDECIDED while the runtime
 * wants to be asked. */
NVGEN_PUBLIC extern int nvgen_threshold;
/* Whether an id or a span has ever begun. */
NVGEN_PUBLIC extern int nvgen_ids_in_use;

/* A way in. `stack` is the caller's stack pointer. A scope gives a token to pop, or 0. */
typedef nvgen_word nvgen_entry_fn(void *nvgen_first, const void *nvgen_second, void *nvgen_stack);

/* These take a request and its place in the code; a cell and, unless it is filled, a guard's site;
 * and a filled cell. A cell stands for its place. */
NVGEN_DIRECT nvgen_entry_fn nvgen_answer_request, nvgen_guard_push, nvgen_owned_push;

/* For code with no trampolines, these go in from their caller's stack pointer. The first calls a
 * way in, with the caller's place in the code for a null second argument. The others begin a guard
 * that has no cell, and pop a scope. */
NVGEN_PUBLIC nvgen_word nvgen_call_here(void *nvgen_first, const void *nvgen_second,
                                        nvgen_entry_fn *nvgen_entry);
NVGEN_PUBLIC nvgen_word nvgen_guard_enter_here(const char *nvgen_site);
NVGEN_PUBLIC void nvgen_guard_leave_here(nvgen_word nvgen_token);

/* The text in this thread's buffer, or null. */
NVGEN_PUBLIC const char *nvgen_format(const char *nvgen_pattern, ...)
    __attribute__((__format__(__printf__, 1, 2)));

#ifdef __cplusplus
}
#define NVGEN_ASK_SCOPE NVGEN_ASK_OWNED
#define NVGEN_SCOPE_PUSH nvgen_owned_push
#define NVGEN_SCOPE_TRAMPOLINE "nvgen_owned_trampoline"
#define NVGEN_FUNCTION_NAME __PRETTY_FUNCTION__
#else
#define NVGEN_ASK_SCOPE NVGEN_ASK_PUSH
#define NVGEN_SCOPE_PUSH nvgen_guard_push
#define NVGEN_SCOPE_TRAMPOLINE "nvgen_guard_trampoline"
#define NVGEN_FUNCTION_NAME __func__
#endif

#define NVGEN_READ(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define NVGEN_RARELY(condition) __builtin_expect((condition) != 0, 0)

/* A static variable would not do as a cell: it is not allowed in a C inline function, and in a
 * template it would stop dlclose from unloading. Each inlined copy gets its own. The names are
 * operands so that the compiler never takes the code of two sites for the same. */
#define NVGEN_CELL_DATA                                                                            \
    ".pushsection .data.nvgen,\"aw?\",%%progbits\n.p2align 3\n.Lnvgen%=: .quad 0\n.popsection\n\t"

/* gcc decides what to inline by counting an asm's lines, unless it is told not to. */
#if __GNUC__ >= 9 && !defined(__CUDACC__)
#define NVGEN_ASM __asm__ __volatile__ __inline__
#else
#define NVGEN_ASM __asm__ __volatile__
#endif

#if defined(__x86_64__) && defined(__LP64__) && defined(__SSE2__) &&                               \
    defined(__GCC_ASM_FLAG_OUTPUTS__) && !defined(NVGEN_PORTABLE)

/* These are in both of the assembler's dialects. */
#define NVGEN_CELL(a, b, c)                                                                        \
    NVGEN_ASM(NVGEN_CELL_DATA "lea {.Lnvgen%=(%%rip), %0|%0, [rip + .Lnvgen%=]}\n\t"               \
                              "cmp{q $1, (%0)| QWORD PTR [%0], 1}"                                 \
              : "=a"(nvgen_own), "=@cce"(nvgen_is_off)                                             \
              : "X"(a), "X"(b), "X"(c))

/* Around a C call the compiler would spill the function's arguments, even while all is off. So the
 * call goes through a trampoline that keeps those registers, below the red zone, and that puts the
 * stack pointer back. */
#define NVGEN_SKIP_RED_ZONE "lea {-128(%%rsp), %%rsp|rsp, [rsp - 128]}\n\t"
#define NVGEN_TRAMPOLINE(name)                                                                     \
    "call {*" name NVGEN_FORM "@GOTPCREL(%%rip)|QWORD PTR [rip + " name NVGEN_FORM "@GOTPCREL]}"

/* A target attribute lets any function use AVX-512's registers. Where they cannot be named as
 * clobbered, the trampolines that end in _i keep them. gcc prints %~ as f in a function that does
 * not even have AVX2, and as i otherwise. */
#if defined(__clang__) || defined(__AVX512F__)
#define NVGEN_FORM "_f"
#define NVGEN_WIDE_CLOBBERS                                                                        \
    "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",      \
        "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5",  \
        "k6", "k7",
#elif defined(__NVCOMPILER) || defined(__INTEL_COMPILER)
#define NVGEN_FORM "_i"
#define NVGEN_WIDE_CLOBBERS
#else
#define NVGEN_FORM "_%~"
#define NVGEN_WIDE_CLOBBERS
#endif
#define NVGEN_CLOBBERS                                                                             \
    NVGEN_WIDE_CLOBBERS "cc", "memory", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",    \
        "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "st",        \
        "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)"

NVGEN_HELPER nvgen_word nvgen_call_entry(nvgen_entry_fn *nvgen_entry, void *nvgen_first,
                                         const void *nvgen_second)
{
    register nvgen_entry_fn *nvgen_r11 __asm__("r11") = nvgen_entry;
    register const void *nvgen_r10 __asm__("r10") = nvgen_second;
    nvgen_word nvgen_answer;
    NVGEN_ASM(NVGEN_SKIP_RED_ZONE NVGEN_TRAMPOLINE("nvgen_entry_trampoline")
              : "=a"(nvgen_answer), "+r"(nvgen_r11), "+r"(nvgen_r10)
              : "0"(nvgen_first)
              : NVGEN_CLOBBERS);
    return nvgen_answer;
}

/* The two that run on every traced call have trampolines of their own. */
NVGEN_HELPER nvgen_word nvgen_guard_by_cell(nvgen_cell *nvgen_own, const char *nvgen_site)
{
    register const char *nvgen_r10 __asm__("r10") = nvgen_site;
    nvgen_word nvgen_token;
    NVGEN_ASM(NVGEN_SKIP_RED_ZONE NVGEN_TRAMPOLINE("nvgen_guard_trampoline")
              : "=a"(nvgen_token), "+r"(nvgen_r10)
              : "0"(nvgen_own)
              : "r11", NVGEN_CLOBBERS);
    return nvgen_token;
}

NVGEN_HELPER nvgen_word nvgen_scope_by_cell(nvgen_cell *nvgen_own)
{
    nvgen_word nvgen_token;
    NVGEN_ASM(NVGEN_SKIP_RED_ZONE NVGEN_TRAMPOLINE(NVGEN_SCOPE_TRAMPOLINE)
              : "=a"(nvgen_token)
              : "0"(nvgen_own)
              : "r10", "r11", NVGEN_CLOBBERS);
    return nvgen_token;
}

NVGEN_HELPER int nvgen_is_filled(const nvgen_cell *nvgen_own)
{
    int nvgen_yes;
    NVGEN_ASM("cmp{q $1, (%1)| QWORD PTR [%1], 1}" : "=@cca"(nvgen_yes) : "r"(nvgen_own));
    return nvgen_yes;
}

/* A request that was a C variable would give the function a stack frame, and a stack protector. */
NVGEN_HELPER nvgen_word nvgen_ask(int nvgen_what, const char *nvgen_lib, const char *nvgen_name,
                                  const char *nvgen_function, nvgen_word nvgen_id)
{
    nvgen_word nvgen_answer;
    register const char *nvgen_r11 __asm__("r11") = nvgen_lib;
    register const char *nvgen_r10 __asm__("r10") = nvgen_name;
    NVGEN_ASM(NVGEN_SKIP_RED_ZONE "push{q} %3\n\tpush{q} %4\n\tpush{q} %2\n\tpush{q} %1\n\t"
                                  "push{q} %5\n\t" NVGEN_TRAMPOLINE("nvgen_request_trampoline")
              : "=a"(nvgen_answer), "+r"(nvgen_r11), "+r"(nvgen_r10)
              : "0"(nvgen_id), "r"(nvgen_function), "re"((nvgen_word)nvgen_what)
              : NVGEN_CLOBBERS);
    return nvgen_answer;
}

NVGEN_HELPER void nvgen_scope_pop(nvgen_word nvgen_token)
{
    register nvgen_word nvgen_r11 __asm__("r11") = nvgen_token;
    NVGEN_ASM(NVGEN_SKIP_RED_ZONE NVGEN_TRAMPOLINE("nvgen_pop_trampoline")
              : "+r"(nvgen_r11)
              :
              : "rcx", "rdx", "rsi", "r8", "r9", "r10", NVGEN_CLOBBERS);
}

#else

#if defined(__aarch64__) && defined(__LP64__) && !defined(NVGEN_PORTABLE)
#if defined(__OPTIMIZE__) && !defined(__clang__)
#define NVGEN_NAME_OPERAND "Si" /* there, gcc puts an "X" into a register */
#else
#define NVGEN_NAME_OPERAND "X"
#endif
#define NVGEN_CELL(a, b, c)                                                                        \
    NVGEN_ASM(NVGEN_CELL_DATA "adrp %0, .Lnvgen%=\n\tadd %0, %0, :lo12:.Lnvgen%="                  \
              : "=r"(nvgen_own)                                                                    \
              : NVGEN_NAME_OPERAND(a), NVGEN_NAME_OPERAND(b), NVGEN_NAME_OPERAND(c));              \
    nvgen_is_off = NVGEN_READ(*nvgen_own) == NVGEN_CELL_OFF
#endif

#define nvgen_call_entry(entry, first, second) nvgen_call_here(first, second, entry)
#define nvgen_guard_by_cell(cell, site) nvgen_call_here(cell, site, nvgen_guard_push)
#define nvgen_scope_by_cell(cell) nvgen_call_here(cell, NVGEN_NULL, NVGEN_SCOPE_PUSH)
#define nvgen_is_filled(cell) (NVGEN_READ(*(cell)) > NVGEN_CELL_OFF)
#define nvgen_scope_pop nvgen_guard_leave_here

NVGEN_HELPER nvgen_word nvgen_ask(int nvgen_what, const char *nvgen_lib, const char *nvgen_name,
                                  const char *nvgen_function, nvgen_word nvgen_id)
{
    struct nvgen_request nvgen_asked;
    nvgen_asked.NVGEN_MEMBER(what) = (nvgen_word)nvgen_what;
    nvgen_asked.NVGEN_MEMBER(lib) = nvgen_lib;
    nvgen_asked.NVGEN_MEMBER(name) = nvgen_name;
    nvgen_asked.NVGEN_MEMBER(function) = nvgen_function;
    nvgen_asked.NVGEN_MEMBER(id) = nvgen_id;
    return nvgen_call_entry(nvgen_answer_request, &nvgen_asked, NVGEN_NULL);
}

#endif

/* Declares `nvgen_own`, which points to this place's cell, and `nvgen_is_off`.
 * With no assembly the cell is always empty, and the runtime looks the site up. */
#ifdef NVGEN_CELL
#define NVGEN_OWN_CELL(a, b, c)                                                                    \
    nvgen_cell *nvgen_own;                                                                         \
    int nvgen_is_off __attribute__((__unused__));                                                  \
    NVGEN_CELL(a, b, c)
#define NVGEN_IF_CELLS(with, without) (with)
#else
#define NVGEN_OWN_CELL(a, b, c)                                                                    \
    nvgen_cell nvgen_own[1] = {0};                                                                 \
    int nvgen_is_off __attribute__((__unused__)) = 0
#define NVGEN_IF_CELLS(with, without) (without)
#endif

NVGEN_HELPER int nvgen_may_be_on(int nvgen_level)
{
    return NVGEN_RARELY(nvgen_level <= NVGEN_READ(nvgen_threshold)) &&
           nvgen_level > NVGEN_LEVEL_NONE;
}

/* No macro names a variable itself: OpenMP's default(none) would want it listed. */
NVGEN_HELPER int nvgen_any_id_in_use(void)
{
    return NVGEN_RARELY(NVGEN_READ(nvgen_ids_in_use));
}

NVGEN_HELPER int nvgen_is_on(int nvgen_level)
{
    int nvgen_decided;
    if (!nvgen_may_be_on(nvgen_level))
        return 0;
    nvgen_decided = __atomic_load_n(&nvgen_threshold, __ATOMIC_ACQUIRE);
    if (NVGEN_RARELY(nvgen_decided == NVGEN_UNDECIDED))
        nvgen_decided = (int)nvgen_ask(NVGEN_ASK_DECIDE, "", "", "", (nvgen_word)nvgen_level);
    return nvgen_level <= nvgen_decided;
}

/* The cell holds the first record, which serves for as long as the names are the same. */
NVGEN_HELPER nvgen_word nvgen_ask_named(int nvgen_what, const char *nvgen_lib,
                                        const char *nvgen_name, const char *nvgen_function)
{
    NVGEN_OWN_CELL(0, 0, 0);
    return nvgen_ask(nvgen_what, nvgen_lib, nvgen_name, nvgen_function, (nvgen_cell)nvgen_own);
}

#ifdef NVGEN_CELL
NVGEN_HELPER nvgen_word nvgen_constant_scope(int nvgen_level, const char *nvgen_lib,
                                             const char *nvgen_name, const char *nvgen_function)
{
    if (nvgen_may_be_on(nvgen_level) && nvgen_level <= NVGEN_LEVEL_ALL) {
        NVGEN_OWN_CELL(nvgen_lib, nvgen_name, nvgen_function);
        if (nvgen_is_off)
            return 0;
        if (__builtin_expect(nvgen_is_filled(nvgen_own), 1))
            return nvgen_scope_by_cell(nvgen_own);
        return nvgen_ask(NVGEN_ASK_SCOPE + NVGEN_ASK_CONSTANT * nvgen_level, nvgen_lib, nvgen_name,
                         nvgen_function, (nvgen_cell)nvgen_own);
    }
    return 0;
}
#else
#define nvgen_constant_scope(level, lib, name, function)                                           \
    NVGEN_WHEN_ON(level, nvgen_ask_named(NVGEN_ASK_SCOPE, lib, name, function))
#endif

/* Apart from the formatting, whose arguments may move the stack pointer that places the scope. */
NVGEN_HELPER nvgen_word nvgen_ask_formatted(const char *nvgen_lib, const char *nvgen_name)
{
    return nvgen_name ? nvgen_ask(NVGEN_ASK_SCOPE, nvgen_lib, nvgen_name, NVGEN_NULL, 0) : 0;
}

NVGEN_HELPER void nvgen_scope_end(const nvgen_word *nvgen_token)
{
    if (NVGEN_RARELY(*nvgen_token))
        nvgen_scope_pop(*nvgen_token);
}

#define NVGEN_WHEN_ON(level, call) (nvgen_is_on(level) ? (call) : 0)

#define NVGEN_JOIN(a, b) a##b
#define NVGEN_NUMBERED(name, number) NVGEN_JOIN(name, number)

#ifdef __cplusplus
struct nvgen_guard {
    nvgen_word nvgen_token;
    NVGEN_HELPER ~nvgen_guard() { nvgen_scope_end(&nvgen_token); }
};
#define NVGEN_GUARD(token) const nvgen_guard NVGEN_NUMBERED(nvgen_scope, __COUNTER__) = {token}
#else
#define NVGEN_GUARD(token)                                                                         \
    const nvgen_word NVGEN_NUMBERED(nvgen_scope, __COUNTER__)                                      \
        __attribute__((__cleanup__(nvgen_scope_end), __unused__)) = (token)
#endif

#endif
