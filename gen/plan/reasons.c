#include "plan/reasons.h"

#include "base/text.h"

#define NAME_IT "; annotate it, or name it in a rule, to give it a range"

/* Each entry has its index, so no comma can be missing. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
static const char *const wording[REASON_KINDS] = {
    [REASON_SKIP_ANNOTATED] = "skip: as annotated",
    [REASON_SKIP_BY_LABEL] = "skip: by its label",
    [REASON_NOT_SELECTED] = "not selected: annotate it, or pass --all",
    [REASON_NOT_PUBLIC] = "not public: annotate it to select it",
    [REASON_EXPORT_NOT_SELECTED] = "not selected: name it in a rule, or pass --all",
    [REASON_HIDDEN] = "hidden: name it in a rule to select it",
    [REASON_NOT_IN_LIBRARY] = "not in the library",
    [REASON_NOT_CALLED] = "not called by what --used-by names",

    [REASON_SAME_BODY] = "same body as %s, in another configuration: it shows as that one",
    [REASON_SAME_SYMBOL] = "same symbol as %s: its calls show as %s",
    [REASON_OTHER_LIBRARY] = "selected by %s too: its calls show as %s",
    [REASON_FORWARDS] = "forwards: the overload that it calls shows as %s",

    [REASON_DELETED] = "deleted: it cannot be called",
    [REASON_PURE_VIRTUAL] = "pure virtual: its overrides are what is called",
    [REASON_KERNEL] = "kernel: it is launched, and nsys -t cuda shows that",
    [REASON_DEVICE_FUNCTION] = "device function: ranges are the host's",
    [REASON_INACTIVE] = "inactive #if branch: pass the -D that declares it",
    [REASON_PROFILING] = "profiling interface: Kokkos, ROCTx or NVTX reports to a tool through it, "
                         "and the ranges that it opens outlive the call",

    [REASON_TEMPLATE] = "template: use --mode overlay",
    [REASON_INLINE] = "inline: use --mode overlay",
    [REASON_INTERNAL_LINKAGE] = "internal linkage: it has no symbol; use --mode overlay",
    [REASON_QT_SIGNAL] =
        "Qt signal: connect() knows it by its address, which a wrapper would change",
    [REASON_CONVENTION] = "calling convention: it is not the platform's own",
    [REASON_ADDRESS_COMPARED] = "address taken: the library may compare it with a caller's; an "
                                "annotation, or a rule that names it exactly, wraps it anyway",
    [REASON_CALLED_BY_POINTER] =
        "address taken: its callers hold a pointer, and a call through that gets no range",
    [REASON_MPI_BINDING] = "Fortran binding: the call has the range of the MPI function that it is "
                           "passed on to; -l adds its library anyway",
    [REASON_WEAK] = "weak: it may be absent, and a wrapper would say that it is there; name the "
                    "library with --library",
    [REASON_MANGLING_DIFFERS] =
        "template specialization: gcc and clang name its symbol differently; use --mode overlay",
    [REASON_ASM_LABEL] = "asm label: the linker cannot wrap that name",
    [REASON_RUNTIME] = "runtime: nvgen itself needs it to find the real functions",
    [REASON_NEEDS_MARK] = "%s: no wrapper may stand under it; use 'mark'",
    [REASON_NO_THUNK] = "%s: such calls are forwarded on x86-64 and AArch64 only",

    [REASON_DATA] = "data: it is no function",
    [REASON_THREAD_LOCAL_DATA] = "thread-local data: it is no function",
    [REASON_NO_TYPE] = "no type: it may be data; name a header that declares it",
    [REASON_PRIVATE_TO_LIBC] = "private to the C library",
    [REASON_BORROWED] = "another library's inline function or template",
    [REASON_MAY_BE_QT_SIGNAL] = "may be a Qt signal, which connect() knows by its address; name "
                                "the header to wrap the class",
    [REASON_ALIAS] = "alias of %s, which %s",
    [REASON_RETURNS_TWICE] = "returns twice: no wrapper may stand under it",
    [REASON_SWITCHES_STACKS] = "switches stacks: no wrapper may stand under it",
    [REASON_LOOKS_AT_CALLER] = "looks at its caller: no wrapper may stand under it",
    [REASON_START_UP] = "start-up: only the loader and the C library call it",
    [REASON_ALLOCATOR] =
        "allocator: the loader and the tool need it too; name its header to wrap it",
    [REASON_THREAD_LOCAL_SET_UP] = "thread-local: it sets a variable up",

    [REASON_NO_BODY] = "no body: name the source that defines it as a FILE, or use --mode link",
    [REASON_SPECIALIZED] = "no body: its specializations are what is called",
    [REASON_DEFAULTED] = "defaulted: it has no body",
    [REASON_SHARED_BODY] = "shared body: its file is included again, for another function",
    [REASON_COROUTINE] = "coroutine: it may go on in another thread, where its range cannot end",
    [REASON_MACRO] = "macro: its opening brace comes from one",
    [REASON_OFFLOADED] =
        "offloaded: OpenMP or OpenACC compiles it for a device, where no guard can stand",
    [REASON_TOO_EARLY] =
        "too early: an ifunc resolver or a sanitizer runs it before the process is set up",
    [REASON_CONSTEVAL] = "consteval: it runs only in the compiler",
    [REASON_CONSTEXPR] = "constexpr: it takes a guard only from C++20 on; pass -std=c++20",
    [REASON_NAKED] = "naked: it has no frame for a guard",
    [REASON_INTERRUPT] = "interrupt handler: it must keep the registers that a guard uses",
    [REASON_TARGET_ATTRIBUTE] = "target attribute: gcc cannot inline a guard into it",
    [REASON_INCLUDE_NEXT] = "#include_next: in a copy of its file, that would find the original",
    [REASON_MUSTTAIL] = "musttail: nothing may follow its last call",

    [REASON_TRIVIAL] = "trivial body" NAME_IT,
    [REASON_PER_ELEMENT] = "per element: %s" NAME_IT,
    [REASON_TAIL_CALL] =
        "tail call: it is in a cycle of them, where a guard could overflow the stack" NAME_IT,

    [REASON_UNREAD] = "parse error: clang could not read it",
    [REASON_UNREAD_AFTER] = "parse error: clang could not read it, after %s",
    [REASON_MAY_BE_CONSTEXPR] = "parse error: an unknown macro may make it constexpr; define it "
                                "with -D, or name its header's directory with -I",
    [REASON_MISTAKEN_NAME] = "parse error: clang has mistaken its name",
    [REASON_MAY_BE_COROUTINE] = "parse error: it may be a coroutine",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

const char *explain(const struct reason *reason)
{
    if (!reason)
        return NULL;
    const char *text = wording[reason->kind];
    return reason->detail ? format(text, reason->detail, reason->second_detail) : text;
}
