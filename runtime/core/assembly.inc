/* What every assembly file starts with. The linker switches a protection off for the whole program
 * if one object lacks its note, so each file has the landing pads, and says so. */
#ifdef __x86_64__
#define LANDING endbr64
#define FEATURES 0xc0000002 /* with bits for IBT and SHSTK */
#elif defined(__aarch64__)
#define LANDING hint 34 /* bti c */
#define SIGN hint 25; .cfi_window_save
#define AUTHENTICATE hint 29; .cfi_window_save
#define FEATURES 0xc0000000 /* with bits for BTI and PAC */
#endif

#if defined(FEATURES) && defined(__LP64__)
    .section .note.gnu.property, "a", %note
    .p2align 3
    .long 4, 16, 5
    .asciz "GNU"
    .long FEATURES, 4, 3, 0
#endif

    .section .note.GNU-stack, "", %progbits
    .text

.macro function name
    .globl \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm
