/* The thunk for AArch64; thunk.c says what it is for. A site's stub jumps here with its offsets in
 * x9. nvgen_thunk_wide also keeps all that SVE and the vector calling convention pass or preserve. */
#include "core/assembly.inc"
#ifdef __aarch64__
#include "entry/thunk_unwinding.inc"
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
    mov x3, KEY_MAY_CATCH + KEY_WIDE * \wide
    call_keeping nvgen_thunk_enter, \wide
    mov x16, x0
    and x9, x1, ~REPLACES_STUB
    restore arguments, \wide
    drop_frame
    mov x30, x17 /* a tail call may have given up its stub */
    cbnz x9, 1f
    br x16
1:  mov x30, x9 /* from the stub's first instruction on, x30 tells an unwinder which it is */
    .cfi_register x30, x17
    br x9
end \name
.endm

    thunk nvgen_thunk, 0
    thunk nvgen_thunk_wide, 1

    .hidden nvgen_thunk_rehearse
function nvgen_thunk_rehearse
    LANDING
    mov x9, x0
    b nvgen_thunk_wide
end nvgen_thunk_rehearse

/* Ends the call and returns. The true return address is in x30, and the key in x9. */
.macro finish_call wide
    make_frame
    results stp
    add x0, sp, FRAME
    add x1, sp, VECTORS
    mov x2, x9
    call_keeping nvgen_thunk_leave, \wide
    restore results, \wide
    drop_frame
    ret
.endm

/* For thunk_unwinding.inc. Bytes 12 to 15 of a stub are its distance from the code after the pool.
 *
 * Most unwinders have the frame's address in x30, perhaps signed, and libgcc has it nowhere else.
 * LLVM's has it in register 32 alone, and leaves an older address in x30. So x30 is taken if it
 * points into a stub, which is known by its first two instructions. */
#define SP 31
#define PASSED_ADDRESS 9
#define PASSED_STACK 16
#define PASSED_KEY 17
#define WORD(...) 0x0e,__VA_ARGS__
#define COPY 0x12
#define DROP 0x13
#define SKIP_IF_EQUAL(bytes) 0x29,0x28,bytes,0
#define PC 0x92,32,0
#define THIS_STUB \
    REGISTER(30, 0),WORD(0xf0,0xff,0xff,0xff,0xff,0xff,0,0),AND, \
    COPY,FETCH,WORD(0x9f,0x24,0x03,0xd5,0x00,0x02,0x3f,0xd6),SKIP_IF_EQUAL(7), \
    DROP,PC,ROUND_TO_STUB
#define AFTER_POOL STUB_FIELD(12),THIS_STUB,PLUS

    .globl nvgen_return_stubs
    .hidden nvgen_return_stubs
    .type nvgen_return_stubs, %function
    .p2align 4
nvgen_return_stubs:
    START_STUB_RULES
    .rept RETURN_STUBS
    hint 36 /* bti j */
    blr x16
    b .Lafter_pool
    .long .Lafter_pool - . + 12
    .endr
end nvgen_return_stubs

    .quad nvgen_return_table - nvgen_return_stubs
    .type nvgen_thunk_return, %function
nvgen_thunk_return:
.Lafter_pool:
    START_STUB_RULES
    ldr x9, .Lafter_pool - 8
    add x9, x9, x30
    ldur x9, [x9, -STUB_RETURN]
    .cfi_endproc
    .cfi_startproc
    REGISTER_IS(30, ADDRESS_IN(REGISTER(9, 0)))
    lsr x30, x9, KEY_ADDRESS_SHIFT
    .cfi_restore x30
    tst x9, KEY_WIDE
    b.ne .Lfinish_wide
    b .Lfinish_narrow
    .cfi_endproc

/* The way back is never run: it is only an address for unwinders. It sets x30 too, so that the next
 * stub's rules do not find this stub there. */
    .org .Lafter_pool + WAY_BACK - 4
    START_WAY_BACK_RULES
    REGISTER_IS(30, ADDRESS_IN(REGISTER(PASSED_KEY, 0)))
    brk 0
    brk 0
    .cfi_endproc

    .cfi_startproc
.Lfinish_wide:
    finish_call 1
.Lfinish_narrow:
    finish_call 0
end nvgen_thunk_return

    .local features
    .comm features, 8, 8
#endif
