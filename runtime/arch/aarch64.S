/* The thunk for AArch64; thunk.c says what it is for. A site's stub jumps here with its record in
 * x9. No argument register is wider than 128 bits, so one thunk serves under both names. */
#ifdef __aarch64__

    .text
    .globl nvgen_thunk, nvgen_thunk_wide
    .type nvgen_thunk, %function
    .type nvgen_thunk_wide, %function
    .p2align 4
nvgen_thunk:
nvgen_thunk_wide:
    .cfi_startproc
    hint 34 /* bti c */
    stp x29, x30, [sp, -224]!
    .cfi_def_cfa_offset 224
    .cfi_offset x29, -224
    .cfi_offset x30, -216
    mov x29, sp
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    str x8, [sp, 80]
    stp q0, q1, [sp, 96]
    stp q2, q3, [sp, 128]
    stp q4, q5, [sp, 160]
    stp q6, q7, [sp, 192]
    add x3, sp, 16
    add x4, sp, 96
    mov x0, x9
    add x1, sp, 224
    mov x2, x30
    bl nvgen_thunk_enter
    mov x16, x0
    mov x9, x1
    ldp q6, q7, [sp, 192]
    ldp q4, q5, [sp, 160]
    ldp q2, q3, [sp, 128]
    ldp q0, q1, [sp, 96]
    ldr x8, [sp, 80]
    ldp x6, x7, [sp, 64]
    ldp x4, x5, [sp, 48]
    ldp x2, x3, [sp, 32]
    ldp x0, x1, [sp, 16]
    ldp x29, x30, [sp], 224
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    cbnz x9, 1f
    br x16
1:  stp x30, x19, [x9]
    mov x19, x9
    .cfi_endproc

    /* This frame takes no stack. Unwinders tell frames apart by their CFA, so it claims a word,
     * and gives the caller's stack pointer a rule of its own. */
    .cfi_startproc
    .cfi_personality 0x9b, personality
    .cfi_def_cfa_offset 8
    .cfi_escape 0x16, 31, 2, 0x38, 0x1c /* sp was CFA - 8 */
    .cfi_escape 0x10, 30, 2, 0x83, 0    /* the return address is at [x19] */
    .cfi_escape 0x10, 19, 2, 0x83, 8    /* the caller's x19 is at [x19, 8] */
    blr x16
    .globl nvgen_thunk_return, nvgen_thunk_wide_return
    .hidden nvgen_thunk_return, nvgen_thunk_wide_return
nvgen_thunk_return:
nvgen_thunk_wide_return:
    mov x9, x19
    ldp x30, x19, [x9]
    .cfi_endproc

    .cfi_startproc
    stp x29, x30, [sp, -96]!
    .cfi_def_cfa_offset 96
    .cfi_offset x29, -96
    .cfi_offset x30, -88
    mov x29, sp
    stp x0, x1, [sp, 16]
    stp q0, q1, [sp, 32]
    stp q2, q3, [sp, 64]
    mov x0, x9
    add x1, sp, 16
    add x2, sp, 32
    bl nvgen_thunk_leave
    ldp q2, q3, [sp, 64]
    ldp q0, q1, [sp, 32]
    ldp x0, x1, [sp, 16]
    ldp x29, x30, [sp], 96
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    ret
    .cfi_endproc
    .size nvgen_thunk, . - nvgen_thunk
    .size nvgen_thunk_wide, . - nvgen_thunk_wide

    .section .data.rel.ro, "aw"
    .p2align 3
personality:
    .quad nvgen_personality
#elif defined(__x86_64__)
#include <cet.h> /* an object without its note would switch CET off for the whole library */
#endif

    .section .note.GNU-stack, "", %progbits
