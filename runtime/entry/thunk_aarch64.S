/* The thunk for AArch64; thunk.c says what it is for. A site's stub jumps here with its offsets in
 * x9. nvgen_thunk_wide also keeps all that SVE and the vector calling convention pass or preserve. */
#include "core/assembly.inc"
#ifdef __aarch64__
    .arch_extension sve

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
    .cfi_def_cfa_register x29
.endm

.macro drop_frame
    ldp x29, x30, [sp], FRAME
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    AUTHENTICATE
.endm

.macro results move
    \move x0, x1, [x29, GENERAL]
    \move q0, q1, [x29, VECTORS]
    \move q2, q3, [x29, VECTORS + 32]
.endm

.macro arguments move
    results \move
    \move x2, x3, [x29, GENERAL + 16]
    \move x4, x5, [x29, GENERAL + 32]
    \move x6, x7, [x29, GENERAL + 48]
    \move x8, x17, [x29, GENERAL + 64]
    \move q4, q5, [x29, VECTORS + 64]
    \move q6, q7, [x29, VECTORS + 96]
.endm

/* Below the frame. Clobbers x10 and x11. */
.macro wide_registers move
    adrp x10, features
    ldr x10, [x10, :lo12:features]
    cbnz x10, 6f
    mrs x10, id_aa64pfr0_el1 /* the kernel answers this, slowly; its lowest bit is set */
    adrp x11, features
    str x10, [x11, :lo12:features]
6:  tst x10, 0xf << 32
    b.eq 7f
    .ifc \move, str
    addvl sp, sp, -26
    .endif
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move p\n, [sp, \n, mul vl]
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23
    \move z\n, [sp, \n + 2, mul vl]
    .endr
    b 8f
7:  .ifc \move, str
    sub sp, sp, 16 * 24
    .endif
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23
    \move q\n, [sp, 16 * \n]
    .endr
8:
.endm

.macro call_keeping function, wide
.if \wide
    wide_registers str
.endif
    bl \function
.endm

.macro restore registers, wide
    \registers ldp
.if \wide
    wide_registers ldr
    mov sp, x29
.endif
.endm

.macro thunk name, wide
function \name
    LANDING
    mov x17, x30
    make_frame
    arguments stp
    mov x0, x9
    add x1, sp, FRAME
    add x2, sp, VECTORS
    call_keeping nvgen_thunk_enter, \wide
    mov x16, x0
    mov x9, x1
    restore arguments, \wide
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
    .globl \name\()_return
    .hidden \name\()_return
\name\()_return:
    mov x9, x19
    ldp x30, x19, [x9, 16]
    .cfi_endproc

    .cfi_startproc
    make_frame
    results stp
    mov x0, x9
    add x1, sp, VECTORS
    call_keeping nvgen_thunk_leave, \wide
    restore results, \wide
    drop_frame
    ret
end \name
.endm

    thunk nvgen_thunk, 0
    thunk nvgen_thunk_wide, 1

    .local features
    .comm features, 8, 8

    .section .data.rel.ro, "aw"
    .p2align 3
personality:
    .quad nvgen_personality
#endif
