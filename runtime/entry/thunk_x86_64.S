/* The thunk for x86-64; thunk.c says what it is for. A site's stub jumps here with its offsets in
 * %r11. nvgen_thunk_wide also keeps the upper parts of the vector registers. */
#include "core/assembly.inc"
#ifdef __x86_64__
#include "core/counting.h"
#include "entry/thunk_unwinding.inc"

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

/* With AVX and no AVX-512, a look at the upper halves takes 1 ns where xgetbv takes 15. To look at
 * those of AVX-512 would lower the clock rate of some processors. Clobbers %ymm8. */
.macro save_halves_unless_zero count
    vorps %ymm0, %ymm1, %ymm8
    .irp n, 2, 3, 4, 5, 6, 7
    .if \n < \count
    vorps %ymm\n, %ymm8, %ymm8
    .endif
    .endr
    vextractf128 $1, %ymm8, %xmm8
    movb $0, IN_USE(%rsp)
    vptest %xmm8, %xmm8
    jz 7f
    movb $YMM_IN_USE, IN_USE(%rsp)
    save vmovups, ymm, \count, WHOLE, 64
7:  vzeroupper
.endm

/* If wide, clobbers %rax, %rcx, %rdx and %r8. */
.macro save_vectors wide, count
    save movaps, xmm, \count, 0, 16
.if \wide
    cmpb $32, nvgen_vector_bytes(%rip)
    jne 10f
    save_halves_unless_zero \count
    jmp 11f
10: mov nvgen_state_query(%rip), %ecx
    test %ecx, %ecx
    jnz 6f
    call enabled_state
    jmp 9f
6:  xgetbv
9:  mov %al, IN_USE(%rsp)
    upper_parts save, \count
11:
.endif
.endm

.macro load_vectors wide, count
.if \wide
    cmpb $0, nvgen_vector_bytes(%rip)
    je 6f
    vzeroupper /* as they were, if they were not saved */
6:
.endif
    load movaps, xmm, \count, 0, 16
.if \wide
    testb $YMM_IN_USE | ZMM_IN_USE, IN_USE(%rsp)
    jz 8f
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

/* nvgen_count_call, with no frame and no vector saved, for the site in %r10. If the call has a pass
 * this jumps to the real function. A member that has no offset here is
 * the first of its struct.
 *
 * Where the system forbids loads to overtake stores, the time goes by the length of the chain of loads
 * that leads to the counters. So the chain starts from copies, and the long way only checks them. */
.macro count_call
    mov %rax, -8(%rsp)
    mov %rcx, -16(%rsp)
    mov nvgen_local_offset(%rip), %rax
    add %fs:0, %rax
    cmpq $0, (%rax) /* busy */
    jne 21f
    mov THREAD_TOP_AT(%rax), %rcx
    cmp %rsp, (%rcx) /* the top frame's position */
    jbe 21f
    mov THREAD_INNERMOST_AT(%rax), %rcx
    test %rcx, %rcx
    jz 21f
    mov (%rcx), %rcx
    test %rcx, %rcx
    jz 21f
    mov (%rcx), %rcx /* the innermost path */
    mov (%rcx), %rcx /* its passes */
    cmp %rcx, THREAD_PASSES_AT(%rax)
    je 22f
    mov %rcx, THREAD_PASSES_AT(%rax)
22: mov THREAD_PASSES_AT(%rax), %rax
    test %rax, %rax
    jz 21f
    mov SITE_STATE_AT(%r10), %ecx
    shr $SITE_NUMBER_SHIFT, %ecx
    cmp (%rax), %rcx
    jae 21f
    mov 8(%rax, %rcx, 8), %rax
    test %rax, %rax
    jz 21f
    cmpq $0, (%rax) /* left */
    jle 21f
    mov PASS_PULSE_AT(%rax), %rcx
    mov (%rcx), %rcx
    cmp PASS_SEEN_PULSE_AT(%rax), %rcx
    jne 21f
    decq (%rax)
    mov PASS_LAST_COUNTED_AT(%rax), %rcx
    mov PASS_NODE_AT(%rax), %r11d
    mov PASS_COUNTED_AT(%rax), %rax
    incq (%rax)
    mov %r11d, (%rcx)
    mov -8(%rsp), %rax
    mov -16(%rsp), %rcx
    jmp *(%r10)
21: mov -8(%rsp), %rax
    mov -16(%rsp), %rcx
.endm

.macro thunk name, wide
function \name
    LANDING
    movslq (%r11), %r10
    add %r11, %r10
    testb $SITE_IS_COUNTED, SITE_STATE_AT(%r10)
    jz 20f
    count_call
20:
    make_frame \wide
    arguments save
    save_vectors \wide, 8
    mov %r11, %rdi
    lea 16(%rbp), %rsi
    mov %rsp, %rdx
    mov $KEY_MAY_CATCH + KEY_WIDE * \wide, %ecx
    call nvgen_thunk_enter
    mov %rax, %r11
    mov %rdx, %r10
    test $REPLACES_STUB, %dl
    jnz 2f
1:  load_vectors \wide, 8
    arguments load
    .cfi_remember_state
    drop_frame
    test %r10, %r10
    jnz .Lcall_by_stub
    jmp *%r11
    .cfi_restore_state

    /* A shadow stack has two entries for the old stub. With none, rdssp leaves %rax as it is. */
2:  sub $REPLACES_STUB, %r10
    xor %eax, %eax
    rdsspq %rax
    test %rax, %rax
    jz 1b
    mov $2, %eax
    incsspq %rax
    jmp 1b
end \name
.endm

    thunk nvgen_thunk, 0
    thunk nvgen_thunk_wide, 1

    .hidden nvgen_thunk_rehearse
function nvgen_thunk_rehearse
    LANDING
    mov %rdi, %r11
    jmp nvgen_thunk_wide@PLT
end nvgen_thunk_rehearse

.macro call_leave wide
    save_vectors \wide, 2
    lea 16(%rbp), %rdi
    mov %rsp, %rsi
    mov %r10, %rdx
    call nvgen_thunk_leave
    load_vectors \wide, 2
    mov GENERAL(%rsp), %rax
    mov GENERAL + 8(%rsp), %rdx
.endm

/* Ends the call and returns. The true return address is on the stack, and the key in %r10. */
.macro finish_call wide
    make_frame \wide
    mov %rax, GENERAL(%rsp)
    mov %rdx, GENERAL + 8(%rsp)
    fnstsw RAX(%rsp) /* fxam is slow on an empty register, and the top is 0 unless there is a result */
    testb $0x38, RAX + 1(%rsp)
    jnz 3f
2:  call_leave \wide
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
4:  call_leave \wide
    cmpb $0, RAX(%rsp)
    je 5f
    fldt X87 + 16(%rsp)
5:  fldt X87(%rsp)
    drop_frame
    ret
.endm

/* For thunk_unwinding.inc. Bytes 11 to 14 of a stub are its jump's distance from byte 15. */
#define SP 7
#define PASSED_ADDRESS 9
#define PASSED_STACK 10
#define PASSED_KEY 11
#define RIP 16
#define THIS_STUB REGISTER(RIP, 0),ROUND_TO_STUB
#define AFTER_POOL STUB_FIELD(11),THIS_STUB,PLUS,BYTE(15),PLUS

/* The jump is written as data, so that it has the same length in all. */
    .globl nvgen_return_stubs
    .hidden nvgen_return_stubs
    .type nvgen_return_stubs, %function
    .p2align 4
nvgen_return_stubs:
    START_STUB_RULES
    .rept RETURN_STUBS
    call *%r11
    lea -10(%rip), %r11 /* this stub */
    .byte 0xe9
    .long .Lafter_pool - . - 4
    int3
    .endr
end nvgen_return_stubs

    .quad nvgen_return_table - nvgen_return_stubs
    .type nvgen_thunk_return, %function
nvgen_thunk_return:
.Lafter_pool:
    .cfi_startproc
    .cfi_def_cfa_offset 0
    REGISTER_IS(RIP, ADDRESS_IN(REGISTER(RIP, -8), FETCH, REGISTER(11, 0), PLUS, FETCH))
    mov nvgen_return_table - nvgen_return_stubs(%r11), %r11
    REGISTER_IS(RIP, ADDRESS_IN(REGISTER(PASSED_KEY, 0)))
    mov %rsp, %r10
    lea .Lway_back(%rip), %rcx
    push %rcx
    .cfi_def_cfa_offset 8
    ret

/* The stub's call overwrites the true return address, which its key holds. */
.Lenter_stub:
    .cfi_def_cfa_offset 16
    .cfi_offset RIP, -8
    add $16, %rsp
    .cfi_def_cfa_offset 0
    notrack jmp *%r10

/* Here the real function is in %r11 and the stub in %r10. The way back is made by a true call, and
 * reached by the return above, because libgcc checks each frame against the shadow stack.
 *
 * Unwinders look a frame's rules up by the byte before its address, so the call is written as data
 * and its last byte has them. So has the next instruction, where a signal may arrive:
 * libunwind.so.8 remembers one set of rules for an address, however it came there. */
    .org .Lafter_pool + WAY_BACK - 5, 0xcc
    .cfi_def_cfa_offset 8
.Lcall_by_stub:
    .byte 0xe8, .Lenter_stub - .Lway_back, 0xff, 0xff
    .cfi_endproc
    START_WAY_BACK_RULES
    .byte 0xff
.Lway_back:
    mov %r11, %r10
    .cfi_endproc

    .cfi_startproc
    .cfi_def_cfa_offset 0
    REGISTER_IS(RIP, ADDRESS_IN(REGISTER(10, 0)))
    shr $KEY_ADDRESS_SHIFT, %r11
    push %r11
    .cfi_def_cfa_offset 8
    .cfi_offset RIP, -8
    test $KEY_WIDE, %r10b
    jz .Lfinish_narrow
    finish_call 1
.Lfinish_narrow:
    finish_call 0
end nvgen_thunk_return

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
#endif
