/* What the inline assembly of nvgen_hand.h calls. Each keeps the registers that its caller does not name
 * as clobbered, and returns with the stack pointer as it was before the red zone was skipped. */
#include "core/assembly.inc"
#ifdef __x86_64__

#define RED_ZONE 128
#define REQUEST_BYTES 40

/* The masks and zmm16 to zmm31, which libc's string functions use. */
.macro avx512_registers direction, mask_move
    .irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    .ifc \direction, save
    vmovaps %zmm\n, 64 * (\n - 15)(%rsp)
    .else
    vmovaps 64 * (\n - 15)(%rsp), %zmm\n
    .endif
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    .ifc \direction, save
    \mask_move %k\n, 8 * \n(%rsp)
    .else
    \mask_move 8 * \n(%rsp), %k\n
    .endif
    .endr
.endm

.macro keeping_avx512 mask_move
    avx512_registers save, \mask_move
    call *%r11
    avx512_registers load, \mask_move
    jmp 3f
.endm

/* Calls %r11. */
keep_avx512:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $64 * 17, %rsp
    and $-64, %rsp
    cmpb $2, nvgen_mask_bytes(%rip)
    ja 2f
    je 1f
    call *%r11
    jmp 3f
1:  keeping_avx512 kmovw
2:  keeping_avx512 kmovq
3:  leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc

/* `pushed` is what the caller has put below the red zone. */
.macro begin name, pushed
function \name
    .set BELOW, RED_ZONE + \pushed
    .cfi_def_cfa_offset 8 + BELOW
    .cfi_offset %rip, -(8 + BELOW)
    LANDING
    push %rbp
    .cfi_def_cfa_offset 16 + BELOW
    .cfi_offset %rbp, -(16 + BELOW)
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    and $-16, %rsp
.endm

.macro return name
    leave
    .cfi_def_cfa %rsp, 8 + BELOW
    .cfi_restore %rbp
    ret $BELOW
end \name
.endm

.macro call_target form, target
    .ifc \form, i
    .ifnb \target
    mov \target@GOTPCREL(%rip), %r11
    .endif
    call keep_avx512
    .else
    .ifnb \target
    call \target@PLT
    .else
    call *%r11
    .endif
    .endif
.endm

/* Calls an nvgen_entry_fn, which is in %r11 unless it is named. Its arguments are the `count` in %rax and
 * %r10; or with none, the request that was pushed and the caller's place. */
.macro entry name, form, count, target
    .if \count
    begin \name, 0
    .else
    begin \name, REQUEST_BYTES
    .endif
    .irp register, rdi, rsi, rdx, rcx, r8, r9
    push %\register
    .endr
    .if \count
    mov %rax, %rdi
    .else
    lea 16(%rbp), %rdi
    mov 8(%rbp), %rsi
    .endif
    .if \count == 2
    mov %r10, %rsi
    .endif
    lea 16 + BELOW(%rbp), %rdx
    call_target \form, \target
    .irp register, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .endr
    return \name
.endm

/* Pops the scope whose token is in %r11. Little is live at a block's end, so it keeps little. */
.macro pop_scope name, form
    begin \name, 0
    push %rax
    push %rdi
    mov %r11, %rdi
    lea 16 + BELOW(%rbp), %rsi
    call_target \form, nvgen_guard_pop
    pop %rdi
    pop %rax
    return \name
.endm

    .irp form, f, i
    entry nvgen_entry_trampoline_\form, \form, 2
    entry nvgen_guard_trampoline_\form, \form, 2, nvgen_guard_push
    entry nvgen_owned_trampoline_\form, \form, 1, nvgen_owned_push
    entry nvgen_request_trampoline_\form, \form, 0, nvgen_answer_request
    pop_scope nvgen_pop_trampoline_\form, \form
    .endr

#endif
