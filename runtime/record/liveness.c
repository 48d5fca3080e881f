/* The problem. A scope that is open at exit has either called exit, or was left by a longjmp that
 * nobody saw. Its position does not tell which, since exit's own frames may lie below either.
 *
 * The approach. The stack is unwound to the frame that now covers that position. If the scope is
 * alive, that is the frame of its own function, whose code holds the scope's place or refers to its
 * cell. The compiler may have moved the call of exit to a part of that function which lies
 * elsewhere, such as solve.cold. Such a part is told by a jump to it, or by its having a frame from
 * its first instruction on. The scope is gone if the frame is of none of these. Wherever the
 * unwinder does not get that far, nothing is known.
 *
 * The unwinder is linked into the recorder, because loading one could hang a program that calls
 * exit from a signal handler. The references are weak for a build that cannot do so. */
#include "liveness.h"

#include "core/support.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

struct bases {
    const unsigned char *text, *data, *function;
};

/* The start of a function's entry in .eh_frame, as compilers write it. Instructions follow. */
struct __attribute__((packed)) description {
    uint32_t length, common;
    int32_t start; /* from this field */
    uint32_t size;
    uint8_t augmentation_size;
};

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): no header declares it
const struct description *_Unwind_Find_FDE(const void *code, struct bases *bases);

#pragma weak _Unwind_Backtrace
#pragma weak _Unwind_Find_FDE
#pragma weak _Unwind_GetCFA
#pragma weak _Unwind_GetIPInfo

struct search {
    uintptr_t wanted;
    uintptr_t stack, code; /* of the last frame */
    bool is_found;
};

/* Each step gives a frame's stack pointer, which is where the frame before it ends. The frame of a
 * signal may lead to another stack, and covers nothing. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data)
{
    struct search *search = data;
    int was_interrupted = 0;
    uintptr_t stack = _Unwind_GetCFA(context), code = _Unwind_GetIPInfo(context, &was_interrupted);
    if (search->code && search->stack <= search->wanted && search->wanted < stack) {
        search->is_found = !was_interrupted;
        return _URC_END_OF_STACK;
    }
    search->stack = stack;
    search->code = code - !was_interrupted; /* a call of exit may be the last instruction */
    return _URC_NO_REASON;
}

/* A function, or a part of one. */
struct part {
    const unsigned char *start, *end;
    bool starts_with_frame;
};

/* A function starts with no frame, so its description begins by advancing in the code. */
static bool starts_with_frame(const struct description *description)
{
    enum { KIND = 0xC0, ADVANCE = 0x40, LAST_LONG_ADVANCE = 4 };
    const uint8_t *first = (const uint8_t *)(description + 1) + description->augmentation_size;
    const uint8_t *end = (const uint8_t *)&description->common + description->length;
    return first < end && (*first & KIND) != ADVANCE && *first > LAST_LONG_ADVANCE;
}

/* Empty if the unwinder has no such description of that code. */
static struct part part_around(const unsigned char *code)
{
    struct bases bases;
    const struct description *description = _Unwind_Find_FDE(code, &bases);
    if (!description ||
        (const unsigned char *)&description->start + description->start != bases.function)
        return (struct part){0};
    return (struct part){bases.function, bases.function + description->size,
                         starts_with_frame(description)};
}

static bool is_in(struct part part, uintptr_t address)
{
    return address >= (uintptr_t)part.start && address < (uintptr_t)part.end;
}

#ifdef __aarch64__
static uint32_t instruction_at(const unsigned char *code, const unsigned char *end)
{
    uint32_t instruction = 0;
    if ((uintptr_t)code % sizeof instruction == 0 && code + sizeof instruction <= end)
        memcpy(&instruction, code, sizeof instruction);
    return instruction;
}

/* NVGEN_CELL takes the address with adrp and add. */
static bool refers_to(const unsigned char *code, const unsigned char *end, uintptr_t cell)
{
    uint32_t adrp = instruction_at(code, end), add = instruction_at(code + sizeof adrp, end);
    uint32_t pages = (adrp >> 5 & 0x7FFFF) << 2 | (adrp >> 29 & 3);
    return pages == (((cell >> 12) - ((uintptr_t)code >> 12)) & 0x1FFFFF) &&
           (add >> 10 & 0xFFF) == (cell & 0xFFF);
}

/* 0 unless a jump stands there. */
static uintptr_t target_of_jump(const unsigned char *code, const unsigned char *end)
{
    enum { BRANCH = 5 };
    uint32_t instruction = instruction_at(code, end);
    return instruction >> 26 == BRANCH
               ? (uintptr_t)code + (uintptr_t)((int32_t)(instruction << 6) >> 4)
               : 0;
}
#else
/* What the distance at the end of an instruction leads to; or 0. */
static uintptr_t target_of(const unsigned char *code, const unsigned char *end)
{
    int32_t distance;
    if (code + sizeof distance > end)
        return 0;
    __builtin_memcpy(&distance, code, sizeof distance);
    return (uintptr_t)code + sizeof distance + (uintptr_t)(intptr_t)distance;
}

/* NVGEN_CELL takes the address with lea. */
static bool refers_to(const unsigned char *code, const unsigned char *end, uintptr_t cell)
{
    return target_of(code, end) == cell;
}

/* 0 unless a long jump stands there. */
static uintptr_t target_of_jump(const unsigned char *code, const unsigned char *end)
{
    enum { JUMP = 0xE9, ESCAPE = 0x0F, CONDITIONAL = 0x80, CONDITION = 0x0F };
    if (*code == ESCAPE && code + 1 < end && (code[1] & ~CONDITION) == CONDITIONAL)
        return target_of(code + 2, end);
    return *code == JUMP ? target_of(code + 1, end) : 0;
}
#endif

static bool jumps_to(struct part from, struct part to)
{
    for (const unsigned char *code = from.start; code < from.end; code++)
        if (is_in(to, target_of_jump(code, from.end)))
            return true;
    return false;
}

/* Whether some code within `range` has the place, and may belong to one function with `part`. Bytes
 * that look like a reference by chance can only make a scope seem alive. */
static bool has_place(struct part range, uintptr_t place, struct part part)
{
    for (const unsigned char *code = range.start; code < range.end; code++)
        if (((uintptr_t)code == place || refers_to(code, range.end, place)) &&
            (is_in(part, (uintptr_t)code) || part.starts_with_frame ||
             jumps_to(part_around(code), part)))
            return true;
    return false;
}

/* Widens a part to the segment that holds it. */
static int find_segment(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct part *part = data;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &object->dlpi_phdr[i];
        const unsigned char *start = (const unsigned char *)(object->dlpi_addr + header->p_vaddr);
        struct part segment = {.start = start, .end = start + header->p_filesz};
        if (header->p_type == PT_LOAD && is_in(segment, (uintptr_t)part->start)) {
            *part = segment;
            return 1;
        }
    }
    return 0;
}

/* A gap means that the position is on another stack. Unwinding this one to its end would not help,
 * and that of a fiber may end in anything. libc's msync is a cancellation point. */
static bool is_mapped_up_to(uintptr_t position)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0) & -(uintptr_t)sysconf(_SC_PAGESIZE);
    int saved = errno;
    bool is_mapped = position > here && syscall(SYS_msync, here, position - here, MS_ASYNC) == 0;
    errno = saved;
    return is_mapped;
}

bool liveness_is_gone(uintptr_t stack, const void *place)
{
    struct search search = {.wanted = stack};
    if (!_Unwind_Backtrace || !_Unwind_Find_FDE || !is_mapped_up_to(stack))
        return false;
    _Unwind_Backtrace(visit, &search);
    struct part part =
        search.is_found ? part_around((const unsigned char *)search.code) : (struct part){0};
    if (!part.start || has_place(part, (uintptr_t)place, part))
        return false;
    struct part segment = part;
    dl_iterate_phdr(find_segment, &segment);
    return !has_place(segment, (uintptr_t)place, part);
}
