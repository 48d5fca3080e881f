/* The thunk for AArch64; thunk.c says what it is for. A site's stub jumps here with its offsets in
 * x9. No argument register is wider than 128 bits, so one thunk serves under both names. */
#include "core/assembly.inc"
#ifdef __aarch64__

/* Above the frame record is a struct nvgen_registers. */
#define FRAME 224
#define VECTORS 16
#define GENERAL 144

.macro make_frame
    SIGN
    stp x29, x30, [sp, -FRAME]!
    .cfi_def_cfa_offset FRAME
    .cfi_offset x29, -FRAME
    .cfi_offset x30, 8 - FRAME
    mov x29, sp
.endm

.macro drop_frame
    ldp x29, x30, [sp], FRAME
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    AUTHENTICATE
.endm

.macro results move
    \move x0, x1, [sp, GENERAL]
    \move q0, q1, [sp, VECTORS]
    \move q2, q3, [sp, VECTORS + 32]
.endm

.macro arguments move
    results \move
    \move x2, x3, [sp, GENERAL + 16]
    \move x4, x5, [sp, GENERAL + 32]
    \move x6, x7, [sp, GENERAL + 48]
    \move x8, x17, [sp, GENERAL + 64]
    \move q4, q5, [sp, VECTORS + 64]
    \move q6, q7, [sp, VECTORS + 96]
.endm

    .globl nvgen_thunk_wide
    .type nvgen_thunk_wide, %function
function nvgen_thunk
nvgen_thunk_wide:
    LANDING
    mov x17, x30
    make_frame
    arguments stp
    mov x0, x9
    add x1, sp, FRAME
    add x2, sp, VECTORS
    bl nvgen_thunk_enter
    mov x16, x0
    mov x9, x1
    arguments ldp
    drop_frame
    cbnz x9, 1f
    br x16
1:  stp x30, x19, [x9, 16]
    mov x19, x9
    .cfi_endproc

    /* This frame takes no stack. Unwinders tell frames apart by their CFA, so it claims a word,
     * and gives the caller's stack pointer a rule of its own. */
    .cfi_startproc
    .cfi_personality 0x9b, personality
    .cfi_def_cfa_offset 8
    .cfi_escape 0x16, 31, 2, 0x38, 0x1c /* sp was CFA - 8 */
    .cfi_escape 0x10, 30, 2, 0x83, 16   /* the return address is at [x19, 16] */
    .cfi_escape 0x10, 19, 2, 0x83, 24   /* the caller's x19 is at [x19, 24] */
    blr x16
    .globl nvgen_thunk_return, nvgen_thunk_wide_return
    .hidden nvgen_thunk_return, nvgen_thunk_wide_return
nvgen_thunk_return:
nvgen_thunk_wide_return:
    mov x9, x19
    ldp x30, x19, [x9, 16]
    .cfi_endproc

    .cfi_startproc
    make_frame
    results stp
    mov x0, x9
    add x1, sp, VECTORS
    bl nvgen_thunk_leave
    results ldp
    drop_frame
    ret
end nvgen_thunk
    .size nvgen_thunk_wide, . - nvgen_thunk_wide

    .section .data.rel.ro, "aw"
    .p2align 3
personality:
    .quad nvgen_personality
#endif
