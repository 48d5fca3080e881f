/* The call frame information of the return stubs, as far as both architectures share it.
 * thunk_returns.h says why it is as it is.
 *
 * The file that includes this defines the DWARF numbers of three registers: SP, and two that no
 * call preserves, in which the stub's frame passes S and its key on to the way back. It also
 * defines two expressions: THIS_STUB, and AFTER_POOL for the address of the code that all stubs
 * jump to. The word before that code holds the distance from a stub to its entry in the table. */
#include "entry/thunk_returns.h"

/* Operations of DWARF's stack machine. REGISTER pushes a register plus a constant from -64 to 63.
 * They have no blanks, at which the assembler would split a list. */
#define REGISTER(number, plus) (0x70+number),((plus)&0x7f)
#define BYTE(value) 0x08,value
#define FETCH 0x06
#define AND 0x1a
#define MINUS 0x1c
#define PLUS 0x22
#define SHIFT_LEFT 0x24
#define SHIFT_RIGHT 0x25
#define ROUND_TO_STUB 0x09,(256-STUB_BYTES),AND

/* The 32 bits at that offset in the stub. Valgrind knows no operation that reads fewer than 64. */
#define STUB_FIELD(offset) THIS_STUB,BYTE((offset-4)),PLUS,FETCH,BYTE(32),SHIFT_RIGHT

/* An expression follows its length, which is written here in two bytes. */
.macro measure bytes:vararg
    .set .Llength, 0
    .irp byte, \bytes
    .set .Llength, .Llength + 1
    .endr
.endm
#define RULE(start, ...) \
    measure __VA_ARGS__; .cfi_escape start, 0x80 | (.Llength & 0x7f), .Llength >> 7, __VA_ARGS__
#define VALUE_OF(number) 0x16, number
#define CFA_IS(...) RULE(0x0f, __VA_ARGS__)
#define REGISTER_IS(number, ...) RULE(VALUE_OF(number), __VA_ARGS__)

/* How far from AFTER_POOL the stubs seem to return to. */
#define WAY_BACK 40

#define STUB_RULES(return_address) \
    .cfi_def_cfa SP, 1; \
    REGISTER_IS(SP, REGISTER(SP, 3)); \
    REGISTER_IS(PASSED_STACK, REGISTER(SP, 0)); \
    REGISTER_IS(PASSED_KEY, THIS_STUB, AFTER_POOL, BYTE(8), MINUS, FETCH, PLUS, FETCH); \
    REGISTER_IS(return_address, AFTER_POOL, BYTE(WAY_BACK), PLUS)

/* The CFA is S + ((the stack pointer - 1 - S) << KEY_TRUE_CALLER), which is S, S + 2 or S + 4. */
#define WAY_BACK_RULES(return_address) \
    .cfi_personality 0x9b, personality; \
    CFA_IS(REGISTER(SP, -1), REGISTER(PASSED_STACK, 0), MINUS, \
           REGISTER(PASSED_KEY, 0), BYTE(KEY_TRUE_CALLER), AND, SHIFT_LEFT, \
           REGISTER(PASSED_STACK, 0), PLUS); \
    REGISTER_IS(SP, REGISTER(PASSED_STACK, 0)); \
    REGISTER_IS(return_address, ADDRESS_IN(REGISTER(PASSED_KEY, 0)))

#define ADDRESS_IN(...) __VA_ARGS__,BYTE(KEY_ADDRESS_SHIFT),SHIFT_RIGHT

    .hidden nvgen_return_table
    .pushsection .data.rel.ro, "aw"
    .p2align 3
personality:
    .quad nvgen_personality
    .popsection
