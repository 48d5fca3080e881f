/* The calls that a jump leaves are those at or below the stack pointer in its jmp_buf. glibc keeps
 * that word scrambled with a key of the process's. The key is found by calling _setjmp where the
 * stack pointer is known. That is done at two depths, and unless both give the same key the jmp_buf
 * counts as unreadable: ranges then end late, as they do where no jump is announced. */
#include "core/jumps.h"

#include "core/stack.h"

#include <setjmp.h>

static uintptr_t key;

static uintptr_t scrambled_stack(const void *buffer)
{
    const uintptr_t *words = buffer;
#ifdef __x86_64__
    enum { STACK_WORD = 6, ROTATION = 17 };
    return words[STACK_WORD] >> ROTATION | words[STACK_WORD] << (64 - ROTATION);
#else
    enum { STACK_WORD = 13 };
    return words[STACK_WORD];
#endif
}

__attribute__((noinline)) static uintptr_t callers_stack(void)
{
    __asm__ volatile("" ::: "memory");
    return (uintptr_t)__builtin_dwarf_cfa();
}

__attribute__((noinline)) static uintptr_t find_key(void)
{
    jmp_buf buffer = {0};
    (void)_setjmp(buffer);
    return scrambled_stack(buffer) ^ callers_stack();
}

__attribute__((noinline)) static bool is_key_deeper_too(uintptr_t found)
{
    return find_key() == found;
}

void nvgen_expect_jumps(void)
{
    if (LOAD(nvgen_sees_jumps))
        return;
    uintptr_t found = find_key();
    STORE(key, found);
    STORE(nvgen_sees_jumps, is_key_deeper_too(found));
}

/* A scope of the function that called setjmp stands above that function's calls, and stays. */
void nvgen_before_jump(struct nvgen_thread *thread, const void *target)
{
    if (!LOAD(nvgen_sees_jumps) || !thread->top->position)
        return;
    uintptr_t position = (scrambled_stack(target) ^ LOAD(key)) + BY_THUNK;
    while (thread->top->position <= position && thread->top->position != ROOT_POSITION)
        nvgen_pop_through(thread, thread->top);
}
