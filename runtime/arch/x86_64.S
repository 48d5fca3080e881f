/* The thunk for x86-64; thunk.c says what it is for. A site's stub jumps here with its record in
 * %r11. nvgen_thunk_wide also keeps the upper halves of the vector registers. */
#ifdef __x86_64__
#include <cet.h>

#define XSAVE_BYTES 2688
#define XSAVE_PARTS 0x46 /* SSE, AVX, and the upper halves of zmm0 to zmm15 */

.macro save_state parts
    sub $XSAVE_BYTES, %rsp
    and $-64, %rsp
    .irp word, 0, 1, 2, 3, 4, 5, 6, 7
    movq $0, 512 + 8 * \word(%rsp)
    .endr
    mov $\parts, %eax
    xor %edx, %edx
    xsave (%rsp)
.endm

.macro restore_state parts
    mov $\parts, %eax
    xor %edx, %edx
    xrstor (%rsp)
.endm

/* Puts the first `count` vector registers on a realigned stack. Clobbers %rax and %rdx. */
.macro save_vectors wide, count
.if \wide
    save_state XSAVE_PARTS
.else
    sub $16 * \count, %rsp
    and $-16, %rsp
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    .if \n < \count
    movaps %xmm\n, 16 * \n(%rsp)
    .endif
    .endr
.endif
.endm

.macro restore_vectors wide, count
.if \wide
    restore_state XSAVE_PARTS
.else
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    .if \n < \count
    movaps 16 * \n(%rsp), %xmm\n
    .endif
    .endr
.endif
.endm

/* Moves the top of the x87 stack to `place` and counts it in %ebx, or jumps if there is none. */
.macro spill_x87 place, none
    fxam
    fnstsw %ax
    and $0x45, %ah
    cmp $0x41, %ah
    je \none
    fstpt \place
    inc %ebx
.endm

.macro thunk name, wide
    .globl \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
    _CET_ENDBR
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    push %\register
    .endr
    save_vectors \wide, 8
    lea -56(%rbp), %rcx
    mov %rsp, %r8
    mov %r11, %rdi
    lea 16(%rbp), %rsi
    mov 8(%rbp), %rdx
    call nvgen_thunk_enter
    mov %rax, %r11
    mov %rdx, %r10
    restore_vectors \wide, 8
    lea -56(%rbp), %rsp
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, rbp
    pop %\register
    .endr
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    test %r10, %r10
    jnz 1f
    jmp *%r11
1:  mov %rbx, 8(%r10)
    mov %r10, %rbx
    .cfi_escape 0x10, 3, 2, 0x73, 8 /* the caller's %rbx is at 8(%rbx) */
    popq (%rbx)
    .cfi_endproc

    /* This frame takes no stack. Unwinders tell frames apart by their CFA, so it claims a word,
     * and gives the caller's stack pointer a rule of its own. */
    .cfi_startproc
    .cfi_personality 0x9b, personality
    .cfi_escape 0x14, 7, 1           /* %rsp was CFA - 8 */
    .cfi_escape 0x10, 16, 2, 0x73, 0 /* the return address is at (%rbx) */
    .cfi_escape 0x10, 3, 2, 0x73, 8
    call *%r11
    .globl \name\()_return
    .hidden \name\()_return
\name\()_return:
    pushq (%rbx)
    .cfi_endproc

    .cfi_startproc
    .cfi_escape 0x10, 3, 2, 0x73, 8
    mov %rbx, %rdi
    mov 8(%rdi), %rbx
    .cfi_restore %rbx
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    push %rbx
    .cfi_offset %rbx, -24
    push %rax
    push %rdx
    sub $40, %rsp
    xor %ebx, %ebx
    fnstsw %ax /* fxam is slow on an empty register, and the top is 0 unless there is a result */
    test $0x38, %ah
    jz 2f
    spill_x87 -48(%rbp), 2f
    spill_x87 -64(%rbp), 2f
2:  save_vectors \wide, 2
    lea -16(%rbp), %rsi
    mov %rsp, %rdx
    call nvgen_thunk_leave
    restore_vectors \wide, 2
    cmp $1, %ebx
    jb 4f
    je 3f
    fldt -64(%rbp)
3:  fldt -48(%rbp)
4:  mov -24(%rbp), %rdx
    mov -16(%rbp), %rax
    mov -8(%rbp), %rbx
    .cfi_restore %rbx
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    thunk nvgen_thunk, 0
    thunk nvgen_thunk_wide, 1

/* The functions that the headers' inline assembly calls. Their `bytes` of arguments are on the stack,
 * and the answer replaces the first word; `take` passes on that word, or its address. They keep the
 * general registers, and those of AVX-512 that a header cannot name as clobbered: a function may use
 * them through a target attribute. */
#define RED_ZONE 128
#define AVX512_PARTS 0xa0 /* the masks, and zmm16 to zmm31 */

.macro preserving name, function, bytes, take
    .globl \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
    .cfi_def_cfa_offset 8 + \bytes + RED_ZONE
    .cfi_offset %rip, -(8 + \bytes + RED_ZONE)
    _CET_ENDBR
    push %rbp
    .cfi_def_cfa_offset 16 + \bytes + RED_ZONE
    .cfi_offset %rbp, -(16 + \bytes + RED_ZONE)
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .endr
    and $-64, %rsp
    cmpb $0, nvgen_has_avx512(%rip)
    je 1f
    save_state AVX512_PARTS
1:  \take 16(%rbp), %rdi
    lea 16 + \bytes + RED_ZONE(%rbp), %rsi
    mov 8(%rbp), %rdx
    call \function\()@PLT
    mov %rax, 16(%rbp)
    cmpb $0, nvgen_has_avx512(%rip)
    je 2f
    restore_state AVX512_PARTS
2:  lea -72(%rbp), %rsp
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp
    pop %\register
    .endr
    .cfi_def_cfa %rsp, 8 + \bytes + RED_ZONE
    .cfi_restore %rbp
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

    preserving nvgen_request_preserving, nvgen_request_from, 40, lea
    preserving nvgen_guard_enter, nvgen_guard_enter_from, 8, mov
    preserving nvgen_guard_leave, nvgen_guard_leave_from, 8, mov

    .section .data.rel.ro, "aw"
    .p2align 3
personality:
    .quad nvgen_personality
#endif

    .section .note.GNU-stack, "", %progbits
