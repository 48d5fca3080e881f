/* nvgen_switch_stack(data, function, top) calls function(data) on the stack that ends at top. */
#include "core/assembly.inc"
#if defined(__x86_64__) || defined(__aarch64__)

    .hidden nvgen_switch_stack
function nvgen_switch_stack
#ifdef __x86_64__
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
#else
    SIGN
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    mov sp, x2
    blr x1
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    AUTHENTICATE
#endif
    ret
end nvgen_switch_stack

#endif
