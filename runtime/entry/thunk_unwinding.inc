/* The call frame information of the return stubs, as far as both architectures share it.
 * thunk_returns.h says why it is as it is.
 *
 * The file that includes this defines the DWARF numbers of four registers: SP, and three that no
 * call preserves, in which a frame passes S, the key and a return address on to the next. It also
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
#define TIMES 0x1e
#define PLUS 0x22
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

#define THIS_KEY THIS_STUB,AFTER_POOL,BYTE(8),MINUS,FETCH,PLUS,FETCH
#define MAY_CATCH(...) __VA_ARGS__,BYTE(KEY_MAY_CATCH),AND

/* Both frames give their return address in a column of its own, and have no rule for the usual one.
 * libunwind.so.8 writes the address of the catching code to where it found that one. So it must go
 * on finding it on the stack, where the real function had it. */
#define START_STUB_RULES \
    .cfi_startproc simple; \
    .cfi_return_column PASSED_ADDRESS; \
    CFA_IS(REGISTER(SP, 0), MAY_CATCH(THIS_KEY), PLUS); \
    REGISTER_IS(SP, REGISTER(SP, 3)); \
    REGISTER_IS(PASSED_STACK, REGISTER(SP, 0)); \
    REGISTER_IS(PASSED_KEY, THIS_KEY); \
    REGISTER_IS(PASSED_ADDRESS, AFTER_POOL, BYTE(WAY_BACK), PLUS)

/* The CFA is S + 2 if the stack pointer is S + 3 and the caller may catch, and otherwise S. */
#define START_WAY_BACK_RULES \
    .cfi_startproc simple; \
    .cfi_personality 0x9b, personality; \
    .cfi_return_column PASSED_ADDRESS; \
    CFA_IS(REGISTER(SP, 0), REGISTER(PASSED_STACK, 0), MINUS, BYTE(2), AND, \
           MAY_CATCH(REGISTER(PASSED_KEY, 0)), TIMES, REGISTER(PASSED_STACK, 0), PLUS); \
    REGISTER_IS(SP, REGISTER(PASSED_STACK, 0)); \
    REGISTER_IS(PASSED_ADDRESS, ADDRESS_IN(REGISTER(PASSED_KEY, 0)))

#define ADDRESS_IN(...) __VA_ARGS__,BYTE(KEY_ADDRESS_SHIFT),SHIFT_RIGHT

    .hidden nvgen_return_table
    .pushsection .data.rel.ro, "aw"
    .p2align 3
personality:
    .quad nvgen_personality
    .popsection
