/* The tail calls, which gcc does not make from a variadic function. They are apart from pass.c so
 * that the linker wraps them. */
#ifdef __x86_64__
#define JUMP "jmp "
#else
#define JUMP "b "
#endif

#define TAIL_CALL(from, to)                                                                        \
    __asm__(".text\n.globl " #from "\n.type " #from ", %function\n" #from                          \
            ":\n.cfi_startproc\n" JUMP #to "\n.cfi_endproc")

TAIL_CALL(pass_jump, pass_call);
TAIL_CALL(pass_jump_begin, pass_begin);
TAIL_CALL(pass_begin_both, pass_begin);
