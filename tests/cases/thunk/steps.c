/* Runs calls through the thunk one instruction at a time, on x86-64, and plays the shadow stack
 * that few machines have. Every return must match its call. A backtrace must reach main's caller
 * from every instruction of the thunk, and from the callback it must list the shadow stack, which
 * is what libgcc demands where one is on. Prints the number of backtraces. */
#include "pass.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unwind.h>

enum { TRAP_FLAG = 0x100, DEEPEST = 256, LONGEST_CALL = 8 };

static struct addresses {
    uintptr_t at[DEEPEST];
    int count;
} shadow, trace;
static uintptr_t thunk_start, thunk_end, outermost, last_ip, last_sp;
static volatile sig_atomic_t stepping;
static long backtraces;

static long back(long value)
{
    return value;
}

static void check(int condition, const char *what, uintptr_t ip)
{
    if (!condition) {
        fprintf(stderr, "%s at nvgen_thunk%+ld\n", what, (long)(ip - thunk_start));
        _Exit(1);
    }
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *unused)
{
    (void)unused;
    trace.at[trace.count++] = _Unwind_GetIP(context);
    return trace.count == DEEPEST || trace.at[trace.count - 1] == outermost ? _URC_END_OF_STACK
                                                                            : _URC_NO_REASON;
}

static void check_backtrace(uintptr_t ip)
{
    trace.count = 0;
    _Unwind_Backtrace(note_frame, NULL);
    check(trace.at[trace.count - 1] == outermost, "the backtrace is cut off", ip);
    for (int i = 0; ip == (uintptr_t)back && i < shadow.count; i++)
        check(trace.at[trace.count - 2 - i] == shadow.at[i], "a frame has no call", ip);
    backtraces++;
}

static void step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t ip = registers[REG_RIP], sp = registers[REG_RSP], top = *(uintptr_t *)sp;
    if (!stepping) {
        registers[REG_EFL] &= ~TRAP_FLAG;
        return;
    }
    if (sp == last_sp - sizeof sp && top - last_ip - 1 < LONGEST_CALL && ip != top)
        shadow.at[shadow.count++] = top;
    /* No trap comes between a system call and the next instruction, which may be a return. */
    if (sp == last_sp + sizeof sp && memcmp((void *)last_ip, "\x0f\x05\xc3", 3) == 0)
        shadow.count--;
    if (ip - thunk_start < thunk_end - thunk_start || ip == (uintptr_t)back)
        check_backtrace(ip);
    if (memcmp((void *)ip, "\xf3\x48\x0f\x1e\xc8", 5) == 0) { /* rdssp %rax */
        registers[REG_RAX] = (greg_t)&shadow;
        registers[REG_RIP] = (greg_t)(ip += 5);
    } else if (memcmp((void *)ip, "\xf3\x48\x0f\xae\xe8", 5) == 0) { /* incssp %rax */
        shadow.count -= (int)registers[REG_RAX];
        registers[REG_RIP] = (greg_t)(ip += 5);
    }
    if (*(unsigned char *)ip == 0xc3)
        check(shadow.count > 0 && shadow.at[--shadow.count] == top, "a return has no call", ip);
    last_ip = ip;
    last_sp = sp;
}

__attribute__((noinline)) static long calls(void)
{
    return pass_call(back, 1) + pass_jump(back, 1) + pass_jump_begin(back, 1);
}

/* The argument is the size of the thunk's assembly. */
int main(int argc, char **argv)
{
    thunk_start = (uintptr_t)dlsym(RTLD_DEFAULT, "nvgen_thunk");
    thunk_end = thunk_start + strtoul(argv[argc - 1], NULL, 0);
    outermost = (uintptr_t)__builtin_return_address(0);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = step, .sa_flags = SA_SIGINFO}, NULL);
    long sum = 0;
    for (int round = 0; round < 2; round++) { /* the first span makes the sites bind again */
        sum += calls();
        pass_end(1);
    }
    stepping = 1;
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
    __asm__ volatile("nop"); /* the first trap comes after this */
    sum += calls();
    stepping = 0;
    pass_end(1);
    printf("%ld\n", backtraces);
    return sum != 15 || shadow.count != 0;
}
