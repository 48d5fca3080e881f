/* The macros that a generated file of wrappers is written in. Not for hand-written code.
 *
 * The file first defines NVGEN_LIBRARY as a name of its own, and one of NVGEN_FOR_LINK,
 * NVGEN_FOR_PRELOAD and NVGEN_FOR_SHIP. If it has expressions, it includes nvgen_wrap_call.h before
 * this. */
#ifndef NVGEN_WRAPPERS_H
#define NVGEN_WRAPPERS_H

#include "nvgen_wrap.h"

#if defined(NVGEN_FOR_LINK) + defined(NVGEN_FOR_PRELOAD) + defined(NVGEN_FOR_SHIP) != 1 ||         \
    !defined(NVGEN_LIBRARY)
#error "Only generated wrappers may include this file."
#endif

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wignored-qualifiers"
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#pragma GCC diagnostic ignored "-Wunused-macros"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wmissing-variable-declarations"
#pragma GCC diagnostic ignored "-Wreserved-identifier"
#pragma GCC diagnostic ignored "-Wused-but-marked-unused"
#endif
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wuseless-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
#define NVGEN_AUTO auto
#define NVGEN_CONSTANT extern const
#else
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define NVGEN_AUTO __extension__ __auto_type
#define NVGEN_CONSTANT const
#endif

#define NVGEN_LOCAL __attribute__((__used__, __visibility__("hidden")))
#define NVGEN_TRACED NVGEN_LOCAL NVGEN_UNHOOKED

/* The instructions of an entry, where the architecture has a thunk. */
#if defined(__x86_64__) && defined(__LP64__) && !defined(NVGEN_PORTABLE)
#if defined(__CET__) && (__CET__ & 1)
#define NVGEN_LANDING "endbr64\n"
#else
#define NVGEN_LANDING ""
#endif
#define NVGEN_JUMP(slot) NVGEN_LANDING "jmp *" slot "(%rip)\n"
#define NVGEN_STUB(record, thunk)                                                                  \
    NVGEN_LANDING "lea " record "(%rip), %r11\njmp *" thunk "@GOTPCREL(%rip)\n"
#define NVGEN_FORWARD(real) NVGEN_LANDING "jmp " real "@PLT\n"
#elif defined(__AARCH64EL__) && defined(__LP64__) && !defined(NVGEN_PORTABLE)
#ifdef __ARM_FEATURE_BTI_DEFAULT
#define NVGEN_LANDING "hint 34\n"
#else
#define NVGEN_LANDING ""
#endif
#define NVGEN_JUMP(slot)                                                                           \
    NVGEN_LANDING "adrp x16, " slot "\nadd x16, x16, :lo12:" slot "\nldar x16, [x16]\nbr x16\n"
#define NVGEN_STUB(record, thunk)                                                                  \
    NVGEN_LANDING "adrp x9, " record "\nadd x9, x9, :lo12:" record "\n"                            \
                  "adrp x16, :got:" thunk "\nldr x16, [x16, :got_lo12:" thunk "]\nbr x16\n"
#define NVGEN_FORWARD(real) NVGEN_LANDING "b " real "\n"
#endif

/* What differs between the modes. A preloaded object has entries only for its expressions to call,
 * so they are local: they find a library that comes late, and no other object ever sees them. */
#ifdef NVGEN_FOR_LINK
#define NVGEN_MODE NVGEN_MODE_LINK
#define NVGEN_VISIBILITY "protected"
#define NVGEN_BINDING(entry) ".globl \"" entry "\"\n.protected \"" entry "\"\n"
#define NVGEN_STATE(id, symbol)                                                                    \
    extern void id##__real(void) __asm__("__real_" symbol);                                        \
    NVGEN_LOCAL struct nvgen_site id##__site = {id##__real, 0, 0, 0, 0, 0, 0, 0, 0};
#else
#define NVGEN_VISIBILITY "default"
#define NVGEN_STATE(id, symbol)                                                                    \
    NVGEN_LOCAL struct nvgen_site id##__site = {0, 0, 0, 0, 0, 0, 0, 0, 0};
#if defined(NVGEN_FOR_SHIP)
#define NVGEN_MODE NVGEN_MODE_SHIP
#define NVGEN_BINDING(entry) ".globl \"" entry "\"\n"
#elif defined(NVGEN_JUMP)
#define NVGEN_MODE NVGEN_MODE_PRELOAD
#define NVGEN_BINDING(entry) ""
#define NVGEN_IS_REDIRECTED
#include "nvgen_preload.h"
#else
#define NVGEN_MODE NVGEN_MODE_INTERPOSE
#endif
#endif

#define NVGEN_SITE(id, symbol, version, label, domain, category, kind, level, role, flags, color,  \
                   name)                                                                           \
    NVGEN_STATE(id, symbol)                                                                        \
    struct id##__names {                                                                           \
        struct nvgen_about nvgen_about;                                                            \
        char nvgen_text[sizeof(symbol "\0" version "\0" label "\0" domain "\0" category)];         \
    };                                                                                             \
    NVGEN_LOCAL NVGEN_CONSTANT struct id##__names id##__about __attribute__((__aligned__(4))) = {  \
        {color, kind, level, role, flags, name},                                                   \
        symbol "\0" version "\0" label "\0" domain "\0" category};

/* Ends the range when an exception or pthread_exit unwinds the wrapper, with or without
 * -fexceptions, and with no need of a language runtime. */
#if defined(__GCC_HAVE_DWARF2_CFI_ASM) && !defined(__arm__) && !defined(NVGEN_DISABLE)
#define NVGEN_ON_UNWIND() __asm__ __volatile__(".cfi_personality 0x9b, nvgen_personality_1")
#else
#define NVGEN_ON_UNWIND() (void)0
#endif

#ifdef NVGEN_DISABLE
#define NVGEN_LEAVE() (void)0
#define NVGEN_DEFINE_LIBRARY(sonames)
#else
#define NVGEN_LEAVE() nvgen_leave(__builtin_dwarf_cfa())

/* The runtime keeps pointers into a file's sites, so it must know when that is unloaded. Redirected
 * calls may come until the process ends, so a preloaded object never is. */
#define NVGEN_AT(moment, function)                                                                 \
    NVGEN_UNHOOKED __attribute__((__##moment##__(101))) static void nvgen_##moment(void)           \
    {                                                                                              \
        function(&NVGEN_LIBRARY);                                                                  \
    }
#if defined(NVGEN_IS_REDIRECTED)
#define NVGEN_LIFETIME
#elif defined(NVGEN_FOR_LINK)
#define NVGEN_LIFETIME NVGEN_AT(destructor, nvgen_library_close)
#else
#define NVGEN_LIFETIME                                                                             \
    NVGEN_AT(constructor, nvgen_library_open) NVGEN_AT(destructor, nvgen_library_close)
#endif

#define NVGEN_DEFINE_LIBRARY(sonames)                                                              \
    NVGEN_LOCAL struct nvgen_library NVGEN_LIBRARY = {NVGEN_MODE, 0, sonames, 0};                  \
    NVGEN_LOCAL __attribute__((__weak__)) int (*nvgen_personality_1)(int, int) =                   \
        nvgen_personality;                                                                         \
    NVGEN_LIFETIME
#endif

#ifdef NVGEN_JUMP

#define NVGEN_QUOTED(text) #text
#define NVGEN_NAME_OF(macro) NVGEN_QUOTED(macro)
#define NVGEN_FUNCTION(entry, code)                                                                \
    ".pushsection .text\n.p2align 3\n" NVGEN_BINDING(entry) ".type \"" entry "\", %function\n"     \
                                                            "\"" entry                             \
                                                            "\":\n.cfi_startproc\n" code           \
                                                            ".cfi_endproc\n"                       \
                                                            ".size \"" entry "\", . - \"" entry    \
                                                            "\"\n.popsection\n"

/* The offsets that struct nvgen_parts describes. */
#define NVGEN_RECORD(id, site, traced, slot_and_stub, extras)                                      \
    ".pushsection .rodata\n.p2align 2\n.L" id "__record:\n"                                        \
    ".long " site ", " id                                                                          \
    "__about - ., " NVGEN_NAME_OF(NVGEN_LIBRARY) " - .\n"                                          \
                                                 ".long " traced ", " slot_and_stub ", " extras    \
                                                 "\n.popsection\n"

#if defined(NVGEN_DISABLE)
#define NVGEN_ASSEMBLE(id, entry, symbol, traced, extras, thunk)                                   \
    __asm__(NVGEN_FUNCTION(entry, NVGEN_FORWARD("\"__real_" symbol "\"")));
#elif defined(NVGEN_IS_REDIRECTED) && !defined(NVGEN_WRAP_CALL_H)
#define NVGEN_ASSEMBLE(id, entry, symbol, traced, extras, thunk)                                   \
    __asm__(NVGEN_RECORD(id, id "__site - .", traced, "0, 0", extras));
#else
/* Label 1 is the stub, and 2 the slot. */
#define NVGEN_ASSEMBLE(id, entry, symbol, traced, extras, thunk)                                   \
    __asm__(NVGEN_FUNCTION(                                                                        \
        entry, NVGEN_JUMP("2f") "1:\n" NVGEN_STUB(                                                 \
                   ".L" id "__record", thunk)) ".pushsection .data\n.p2align 3\n2: .quad "         \
                                               "1b\n.popsection\n" NVGEN_RECORD(                   \
                                                   id, id "__site - .", traced, "2b - ., 1b - .",  \
                                                   extras));
#endif

#define NVGEN_ENTRY(id, entry, symbol, extras)                                                     \
    NVGEN_ASSEMBLE(#id, entry, symbol, #id " - .", extras, "nvgen_thunk")
#define NVGEN_THUNK(id, entry, symbol, extras, thunk)                                              \
    NVGEN_ASSEMBLE(#id, entry, symbol, "0", extras, thunk)

/* With no header a site needs no C, and assembles in a fraction of the time. */
#define NVGEN_BARE(id, entry, numbers, color, name, texts)                                         \
    NVGEN_ASSEMBLE(#id, entry, "", "0", "0", "nvgen_thunk_wide")                                   \
    __asm__(".pushsection .bss\n.p2align 3\n" #id "__site: .zero 64\n.popsection\n"                \
            ".pushsection .rodata\n.p2align 2\n" #id "__about: .long " #color "\n.byte " numbers   \
            "\n.long " #name "\n.asciz " texts "\n.popsection");
typedef char nvgen_site_size[sizeof(struct nvgen_site) == 64 ? 1 : -1];

#define NVGEN_REAL(id) ((__typeof__(&id))__atomic_load_n(&id##__site.nvgen_real, __ATOMIC_RELAXED))
#ifdef NVGEN_IS_REDIRECTED
#define NVGEN_BIND(id, extras)                                                                     \
    nvgen_fn nvgen_real = nvgen_real_for(&id##__site, __builtin_dwarf_cfa())
#define NVGEN_BOUND(id) ((__typeof__(&id))nvgen_real)
#else
#define NVGEN_BIND(id, extras) (void)0
#define NVGEN_BOUND NVGEN_REAL
#endif

#ifdef NVGEN_DISABLE
#define NVGEN_ENTER(id) (void)0
#else
#define NVGEN_ENTER(id)                                                                            \
    NVGEN_ON_UNWIND();                                                                             \
    nvgen_wrapper_push(__builtin_dwarf_cfa(),                                                      \
                       __atomic_load_n(&id##__site.nvgen_range, __ATOMIC_ACQUIRE))

/* A struct nvgen_index with its listings, and the note that leads to it. */
#define NVGEN_INDEX(count, listings)                                                               \
    __asm__(".pushsection .rodata\n.p2align 2\n1: .long " NVGEN_NAME_OF(                           \
        NVGEN_LIBRARY) " - ., " #count "\n" listings                                               \
                       ".popsection\n.pushsection .note.nvgen, \"a\", %note\n.p2align 2\n"         \
                       ".long 6, 4, " NVGEN_NAME_OF(NVGEN_ABI) "\n.asciz \"nvgen\"\n.p2align "     \
                                                               "2\n.long 1b - .\n.popsection");
#define NVGEN_LISTED(hash, id) ".long " #hash ", .L" #id "__record - .\n"
#endif

#else

/* With no assembly, the traced function is the entry, and asks the runtime on every call. */
#ifdef NVGEN_DISABLE
#define NVGEN_ENTER(id) nvgen_fn nvgen_real = id##__site.nvgen_real
#define NVGEN_BIND(id, extras) NVGEN_ENTER(id)
#else
#define NVGEN_PARTS(id, extras)                                                                    \
    static const struct nvgen_parts nvgen_parts = {                                                \
        &id##__site, &id##__about.nvgen_about, &NVGEN_LIBRARY, 0, 0, 0, extras, 0}
#define NVGEN_BIND(id, extras)                                                                     \
    NVGEN_PARTS(id, &extras);                                                                      \
    nvgen_fn nvgen_real = nvgen_bind_portable(&nvgen_parts, __builtin_dwarf_cfa())
#define NVGEN_ENTER(id)                                                                            \
    NVGEN_PARTS(id, 0);                                                                            \
    NVGEN_ON_UNWIND();                                                                             \
    nvgen_fn nvgen_real = nvgen_enter_portable(&nvgen_parts, __builtin_dwarf_cfa())
#endif
#define NVGEN_REAL(id) ((__typeof__(&id))nvgen_real)
#define NVGEN_BOUND NVGEN_REAL
#define NVGEN_ENTRY(id, entry, symbol, extras)                                                     \
    extern __typeof__(id) id##__alias __asm__(entry)                                               \
        __attribute__((__alias__(#id), __visibility__(NVGEN_VISIBILITY)));
#define NVGEN_THUNK(id, entry, symbol, extras, thunk)                                              \
    _Pragma(                                                                                       \
        "GCC error \"this function needs x86-64 or AArch64: run nvgen with this compiler in CC\"")
#define NVGEN_BARE(id, entry, numbers, color, name, texts)                                         \
    _Pragma("GCC error \"a library with no header needs x86-64 or AArch64\"")

#endif

#ifndef NVGEN_INDEX
#define NVGEN_INDEX(count, listings)
#endif

#endif
