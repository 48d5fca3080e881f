/* See local.h. */
#include "core/assembly.inc"
#if defined(__x86_64__) && defined(__LP64__)

/* A descriptor for static TLS holds the offset in its second word. In an executable the linker puts
 * the offset in place of the descriptor's address. */
    .hidden nvgen_local_find, nvgen_local
function nvgen_local_find
    lea nvgen_local@tlsdesc(%rip), %rax
    push %rax
    .cfi_adjust_cfa_offset 8
    call *nvgen_local@tlscall(%rax)
    pop %rdx
    .cfi_adjust_cfa_offset -8
    cmp %rax, %rdx
    je 1f
    cmp %rax, 8(%rdx)
    jne 2f
1:  mov %rax, nvgen_local_offset(%rip)
2:  add %fs:0, %rax
    ret
end nvgen_local_find

#endif
