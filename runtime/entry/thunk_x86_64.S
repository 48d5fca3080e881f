/* The thunk for x86-64; thunk.c says what it is for. A site's stub jumps here with its offsets in
 * %r11. nvgen_thunk_wide also keeps the upper parts of the vector registers. */
#include "core/assembly.inc"
#ifdef __x86_64__

/* A struct nvgen_registers is at the bottom of the frame. Above it are %rax, the bits that say which
 * upper parts were saved, two x87 results, and the whole vectors. */
#define GENERAL 128
#define RAX 176
#define IN_USE 184
#define X87 192
#define WHOLE 224
#define YMM_IN_USE 0x04
#define ZMM_IN_USE 0x40
#define OSXSAVE 27

/* The caller's stack need not be aligned. */
.macro make_frame wide
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $WHOLE + 512 * \wide, %rsp
    and $-16, %rsp
.endm

.macro drop_frame
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
.endm

.macro save move, register, count, at, size
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    .if \n < \count
    \move %\register\n, \at + \size * \n(%rsp)
    .endif
    .endr
.endm

.macro load move, register, count, at, size
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    .if \n < \count
    \move \at + \size * \n(%rsp), %\register\n
    .endif
    .endr
.endm

/* Upper parts that are not in use stay so: loading them would slow SSE code down. */
.macro upper_parts direction, count
    testb $ZMM_IN_USE, IN_USE(%rsp)
    jz 7f
    \direction vmovups, zmm, \count, WHOLE, 64
    jmp 8f
7:  testb $YMM_IN_USE, IN_USE(%rsp)
    jz 8f
    \direction vmovups, ymm, \count, WHOLE, 64
8:
.endm

/* If wide, clobbers %rax, %rcx, %rdx and %r8. */
.macro save_vectors wide, count
    save movaps, xmm, \count, 0, 16
.if \wide
    mov nvgen_state_query(%rip), %ecx
    test %ecx, %ecx
    jnz 6f
    call enabled_state
    jmp 9f
6:  xgetbv
9:  mov %al, IN_USE(%rsp)
    upper_parts save, \count
.endif
.endm

.macro load_vectors wide, count
.if \wide
    cmpl $0, nvgen_state_query(%rip)
    je 6f
    vzeroupper /* as they were, if they were not in use */
6:
.endif
    load movaps, xmm, \count, 0, 16
.if \wide
    upper_parts load, \count
.endif
.endm

/* The general argument registers, as `mov` with the operands in that order. */
.macro arguments direction
    .set at, GENERAL
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    .ifc \direction, save
    mov %\register, at(%rsp)
    .else
    mov at(%rsp), %\register
    .endif
    .set at, at + 8
    .endr
.endm

.macro finish_call wide
    save_vectors \wide, 2
    mov %rsp, %rsi
    call nvgen_thunk_leave
    load_vectors \wide, 2
    mov GENERAL(%rsp), %rax
    mov GENERAL + 8(%rsp), %rdx
.endm

.macro thunk name, wide
function \name
    LANDING
    make_frame \wide
    arguments save
    save_vectors \wide, 8
    mov %r11, %rdi
    lea 16(%rbp), %rsi
    mov %rsp, %rdx
    call nvgen_thunk_enter
    mov %rax, %r11
    mov %rdx, %r10
    load_vectors \wide, 8
    arguments load
    drop_frame
    test %r10, %r10
    jnz 1f
    jmp *%r11
1:  mov %rbx, 24(%r10)
    mov %r10, %rbx
    .cfi_escape 0x10, 3, 2, 0x73, 24 /* the caller's %rbx is at 24(%rbx) */
    popq 16(%rbx)
    .cfi_endproc

    /* This frame takes no stack. Unwinders tell frames apart by their CFA, so it claims a word,
     * and gives the caller's stack pointer a rule of its own. */
    .cfi_startproc
    .cfi_personality 0x9b, personality
    .cfi_escape 0x14, 7, 1            /* %rsp was CFA - 8 */
    .cfi_escape 0x10, 16, 2, 0x73, 16 /* the return address is at 16(%rbx) */
    .cfi_escape 0x10, 3, 2, 0x73, 24
    call *%r11
    .globl \name\()_return
    .hidden \name\()_return
\name\()_return:
    pushq 16(%rbx)
    .cfi_endproc

    .cfi_startproc
    .cfi_escape 0x10, 3, 2, 0x73, 24
    mov %rbx, %rdi
    mov 24(%rdi), %rbx
    .cfi_restore %rbx
    make_frame \wide
    mov %rax, GENERAL(%rsp)
    mov %rdx, GENERAL + 8(%rsp)
    fnstsw %ax /* fxam is slow on an empty register, and the top is 0 unless there is a result */
    test $0x38, %ah
    jnz 3f
2:  finish_call \wide
    .cfi_remember_state
    drop_frame
    ret
    .cfi_restore_state

3:  call x87_is_empty
    je 2b
    fstpt X87(%rsp)
    call x87_is_empty
    setne RAX(%rsp)
    je 4f
    fstpt X87 + 16(%rsp)
4:  finish_call \wide
    cmpb $0, RAX(%rsp)
    je 5f
    fldt X87 + 16(%rsp)
5:  fldt X87(%rsp)
    drop_frame
    ret
end \name
.endm

    thunk nvgen_thunk, 0
    thunk nvgen_thunk_wide, 1

/* The register sets that are enabled, in %al. A processor may have no xgetbv, and a call may come
 * before any constructor. Clobbers %rcx, %rdx and %r8. */
enabled_state:
    .cfi_startproc
    mov known_state(%rip), %eax
    test %eax, %eax
    jnz 2f
    mov %rbx, %r8
    .cfi_register %rbx, %r8
    inc %eax
    cpuid
    mov %r8, %rbx
    .cfi_restore %rbx
    bt $OSXSAVE, %ecx
    mov $1, %eax /* x87, which is always there */
    jnc 1f
    xor %ecx, %ecx
    xgetbv
1:  mov %eax, known_state(%rip)
2:  ret
    .cfi_endproc

    .local known_state
    .comm known_state, 4, 4

/* Sets the zero flag if so. Clobbers %rax. */
x87_is_empty:
    .cfi_startproc
    fxam
    fnstsw %ax
    and $0x45, %ah
    cmp $0x41, %ah
    ret
    .cfi_endproc

    .section .data.rel.ro, "aw"
    .p2align 3
personality:
    .quad nvgen_personality
#endif
