/* Why a function gets no range. The parser finds some reasons and the plan the rest. Their wording
 * is in plan/reasons.c, where a "%s" shows which of them have details. */
#ifndef PARSE_REASON_H
#define PARSE_REASON_H

#include "base/memory.h"

enum reason_kind {
    /* The user has not asked for it. */
    REASON_SKIP_ANNOTATED,
    REASON_SKIP_BY_LABEL,
    REASON_NOT_SELECTED,
    REASON_NOT_PUBLIC,
    REASON_EXPORT_NOT_SELECTED,
    REASON_HIDDEN,
    REASON_NOT_IN_LIBRARY,
    REASON_NOT_CALLED,

    /* Its calls show under another function's range. */
    REASON_SAME_BODY,
    REASON_SAME_SYMBOL,
    REASON_OTHER_LIBRARY,
    REASON_FORWARDS,

    /* No mode can give it one. */
    REASON_DELETED,
    REASON_PURE_VIRTUAL,
    REASON_KERNEL,
    REASON_DEVICE_FUNCTION,
    REASON_INACTIVE,
    REASON_PROFILING,

    /* No wrapper can stand in for its symbol. */
    REASON_TEMPLATE,
    REASON_INLINE,
    REASON_INTERNAL_LINKAGE,
    REASON_QT_SIGNAL,
    REASON_CONVENTION,
    REASON_ADDRESS_COMPARED,
    REASON_CALLED_BY_POINTER,
    REASON_MPI_BINDING,
    REASON_WEAK,
    REASON_MANGLING_DIFFERS,
    REASON_ASM_LABEL,
    REASON_RUNTIME,
    REASON_NEEDS_MARK,
    REASON_NO_THUNK,

    /* It is an export that no header vouches for. */
    REASON_DATA,
    REASON_THREAD_LOCAL_DATA,
    REASON_NO_TYPE,
    REASON_PRIVATE_TO_LIBC,
    REASON_BORROWED,
    REASON_MAY_BE_QT_SIGNAL,
    REASON_ALIAS,
    REASON_RETURNS_TWICE,
    REASON_SWITCHES_STACKS,
    REASON_LOOKS_AT_CALLER,
    REASON_START_UP,
    REASON_ALLOCATOR,
    REASON_THREAD_LOCAL_SET_UP,

    /* It has no body that can take a guard. */
    REASON_NO_BODY,
    REASON_SPECIALIZED,
    REASON_DEFAULTED,
    REASON_SHARED_BODY,
    REASON_COROUTINE,
    REASON_MACRO,
    REASON_OFFLOADED,
    REASON_TOO_EARLY,
    REASON_CONSTEVAL,
    REASON_CONSTEXPR,
    REASON_NAKED,
    REASON_INTERRUPT,
    REASON_TARGET_ATTRIBUTE,
    REASON_INCLUDE_NEXT,
    REASON_MUSTTAIL,

    /* Nobody has named it, and a guard would do more harm than good. */
    REASON_TRIVIAL,
    REASON_PER_ELEMENT,
    REASON_TAIL_CALL,

    /* An error of clang's is to blame. These stay last, for is_parse_error. */
    REASON_UNREAD,
    REASON_UNREAD_AFTER,
    REASON_MAY_BE_CONSTEXPR,
    REASON_MISTAKEN_NAME,
    REASON_MAY_BE_COROUTINE,

    REASON_KINDS
};

/* A null pointer to one means that there is no reason. */
struct reason {
    enum reason_kind kind;
    const char *detail, *second_detail;
};

/* A new reason, from its kind and its details, if it has any. */
#define because(...) new_reason((struct reason){.kind = __VA_ARGS__})

static inline const struct reason *new_reason(struct reason reason)
{
    struct reason *lasting = NEW(struct reason);
    *lasting = reason;
    return lasting;
}

static inline bool is_reason(const struct reason *reason, enum reason_kind kind)
{
    return reason && reason->kind == kind;
}

static inline bool is_parse_error(const struct reason *reason)
{
    return reason && reason->kind >= REASON_UNREAD;
}

#endif
