/* What the first release's inline assembly calls. Its `bytes` of arguments are below the red zone, the
 * answer replaces the first word, and all general registers and those of AVX-512 are kept. */
#include "core/assembly.inc"
#ifdef __x86_64__

#define RED_ZONE 128

.macro released name, target, bytes
function \name
    .cfi_def_cfa_offset 8 + \bytes + RED_ZONE
    .cfi_offset %rip, -(8 + \bytes + RED_ZONE)
    LANDING
    .irp register, rax, r10, r11
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    lea \target(%rip), %r11
    lea 24(%rsp), %rax
    lea 8 + \bytes + RED_ZONE(%rax), %r10
    lea -RED_ZONE(%rsp), %rsp
    call nvgen_entry_trampoline_i@PLT
    mov %rax, 32(%rsp)
    .irp register, r11, r10, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    ret
end \name
.endm

    released nvgen_request_preserving, nvgen_released_request, 40
    released nvgen_guard_enter, nvgen_released_guard_enter, 8
    released nvgen_guard_leave, nvgen_released_guard_leave, 8

#endif
