/* A file as libclang's tokens, in all its #if branches, and what each statement does to ranges. */
#ifndef PARSE_CODE_H
#define PARSE_CODE_H

#include "parse/unit.h"

/* One branch of an #if. */
struct conditional {
    const struct conditional *parent;
    const struct conditional *previous; /* the branch before it in the same #if, or null */
    const char *directive;              /* such as "ifdef TRACE" */
    const char *condition;              /* as an expression; empty for an #else */
    unsigned line;
    const char *includes;           /* what its own #include lines name, or null */
    struct extent opening, closing; /* the directives around it */
    size_t first, end;              /* its tokens */
    bool has_others;                /* an #else or an #elif, or other directives inside */
};

struct token {
    const char *text;
    unsigned start, end, line, column;
    const struct conditional *branch;
    bool is_spaced;
    bool is_governed; /* by a #pragma before it */
};

typedef LIST(struct token) tokens;

struct code {
    const char *path, *real_path;
    buffer text;
    tokens tokens;       /* outside directives and comments */
    LIST(tokens) macros; /* what follows each #define */
    LIST(struct conditional *) branches;
    struct sketch sketch;
};

/* "c" of "a::b::c". */
static inline const char *last_part(const char *name)
{
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

/* Whether no reading of the source went through the byte at this offset. */
static inline bool is_skipped(const struct source *source, unsigned offset)
{
    unsigned times = 0;
    each (extent, source->skipped)
        times += extent->start < offset && offset < extent->end;
    return times && times >= source->readings;
}

/* The index of the first token that starts at the offset or after it. */
static inline size_t token_index(const struct code *code, unsigned offset)
{
    size_t first = 0;
    for (size_t count = code->tokens.count, half; count; count = half) {
        half = count / 2;
        if (code->tokens.items[first + half].start < offset)
            first += count - half;
    }
    return first;
}

enum effect {
    PUSHES = 1,
    POPS = 2,
    STARTS = 4,
    ENDS = 8,
    MARKS = 16,
    HOLDS = 32, /* an object has the range until its block ends */
    HOLDS_UNIQUE = 64,
    OPENS = PUSHES | STARTS | HOLDS,
    CLOSES = POPS | ENDS
};

/* A part of a range's name, or of a formula. */
struct piece {
    enum { PIECE_TEXT, PIECE_FUNCTION, PIECE_CODE, PIECE_NUMBER } kind;
    const char *text;   /* of a function's name, how it is asked for, such as "__func__"; or null */
    struct extent code; /* where the statement spells the value */
};

typedef LIST(struct piece) pieces;

/* An expression, as text and as parts of the statement. It is empty where there is none. */
struct formula {
    pieces pieces;
    bool is_unknown; /* there is one, but it cannot be put in the statement's terms */
};

static inline bool are_alike(struct formula one, struct formula other)
{
    bool is_alike = one.is_unknown == other.is_unknown && one.pieces.count == other.pieces.count;
    for (size_t i = 0; is_alike && i < one.pieces.count; i++) {
        const struct piece *left = &one.pieces.items[i], *right = &other.pieces.items[i];
        is_alike = left->kind == right->kind && left->code.start == right->code.start &&
                   (left->kind != PIECE_TEXT || equal(left->text, right->text));
    }
    return is_alike;
}

/* What a statement gives to NVTX or Kokkos. */
struct event {
    pieces name;
    bool is_format;
    LIST(pieces) formatted;    /* the format's arguments */
    bool is_given;             /* the name comes from the statement's arguments */
    bool is_computed;          /* the opener makes the name in a way that was not followed */
    struct extent changing;    /* a value of the name that writes to something, if any does */
    uint32_t color;            /* 0 unless it is constant */
    const char *domain;        /* null for NVTX's default one */
    bool has_unknown_domain;   /* it has a domain, whose name is no constant */
    const char *category;      /* its name, or null */
    bool has_unknown_category; /* it has one with no name, or with one that is no constant */
    struct formula payload;
    struct formula condition; /* under which the statement has its effects, as its caller decides */
    strings enumerators;      /* those among the arguments, default ones too */
    LIST(struct extent) unused; /* the statement's arguments that reach none of the above */
};

/* One statement of a body, or all that one macro expands to, as one parse saw it. A statement that
 * does nothing and takes no time to speak of is left out. */
struct statement {
    const char *real_path;
    struct extent extent;
    unsigned effects;
    const char *work;    /* what it does besides, such as "calls sync", or null */
    const char *opener;  /* the macro, class or function that it uses */
    strings declared;    /* the names that it declares */
    const char *used;    /* one of those that later code refers to, or null */
    struct event *event; /* null if it has no effects */
    bool is_macro;
    bool is_busy;       /* it has work, a range or a loop, or it chooses what runs next */
    bool is_governed;   /* it is part of an if or a loop, with no braces around it */
    bool is_embedded;   /* its effects come from inside a larger expression */
    bool is_unresolved; /* it calls something whose definition this parse lacks */
    bool in_opener;     /* its function opens or closes a range for the caller */
    bool is_superseded; /* its work may be that of a macro which --range vouches for */
};

/* A function, class or macro of NVTX or Kokkos. */
struct primitive {
    const char *space, *names;
    unsigned effects;
    int label, domain; /* which argument each is, or -1 */
};

/* Finds one by its unqualified name. A null namespace matches any. */
static inline const struct primitive *primitive_named(const char *space, const char *name)
{
    static const struct primitive all[] = {
        {"", " nvtxRangePushA nvtxRangePushW nvtxRangePush ", PUSHES, 0, -1},
        {"", " nvtxRangeStartA nvtxRangeStartW nvtxRangeStart ", STARTS, 0, -1},
        {"", " nvtxMarkA nvtxMarkW nvtxMark ", MARKS, 0, -1},
        {"", " nvtxRangePushEx ", PUSHES, -1, -1},
        {"", " nvtxRangeStartEx ", STARTS, -1, -1},
        {"", " nvtxMarkEx nvtxDomainMarkEx ", MARKS, -1, -1},
        {"", " nvtxDomainRangePushEx ", PUSHES, -1, 0},
        {"", " nvtxDomainRangeStartEx ", STARTS, -1, 0},
        {"", " nvtxRangePop nvtxDomainRangePop ", POPS, -1, -1},
        {"", " nvtxRangeEnd nvtxDomainRangeEnd ", ENDS, -1, -1},
        {"", " nvtxDomainCreateA nvtxDomainRegisterStringA ", 0, -1, -1},
        {"", " NVTX3_FUNC_RANGE NVTX3_FUNC_RANGE_IN NVTX3_FUNC_RANGE_IF NVTX3_FUNC_RANGE_IF_IN ",
         HOLDS, -1, -1},
        {"nvtx3", " scoped_range scoped_range_in thread_range domain_thread_range ", HOLDS, 0, -1},
        {"nvtx3", " unique_range unique_range_in ", HOLDS | HOLDS_UNIQUE, 0, -1},
        {"nvtx3", " start_range start_range_in ", STARTS, 0, -1},
        {"nvtx3", " end_range end_range_in ", ENDS, -1, -1},
        {"nvtx3", " mark mark_in ", MARKS, 0, -1},
        {"Kokkos", " pushRegion ", PUSHES, 0, -1},
        {"Kokkos", " popRegion ", POPS, -1, -1},
        {"Kokkos", " ScopedRegion ", HOLDS, 0, -1},
        {"Kokkos", " ProfilingSection ", STARTS, 0, -1},
        {"Kokkos", " markEvent ", MARKS, 0, -1},
    };
    if (!*name || !strchr("nNstduemPpS", *name)) /* most names start with none of their letters */
        return NULL;
    for (const struct primitive *one = all; one < all + COUNT(all); one++)
        if ((!space || equal(space, one->space)) && is_listed(one->names, name, strlen(name)))
            return one;
    return NULL;
}

/* How many uses of a name of --range close another's, are closed by another's, or close none. */
struct pairing {
    unsigned closes, closed, opens;
};

/* What --range NAME does where no definition tells. A function that is in no pair pushes if it has
 * arguments that could name a range. A macro that closes only at times cannot be told. */
static inline unsigned effects_by_pairing(const struct map *pairings, const char *name,
                                          bool is_function, bool has_arguments)
{
    const struct pairing *found = map_get(pairings, last_part(name));
    struct pairing uses = found ? *found : (struct pairing){0};
    if (is_function && uses.closes == uses.closed)
        return has_arguments ? PUSHES : POPS;
    if (is_function)
        return uses.closes > uses.closed ? POPS : PUSHES;
    if (uses.closes)
        return uses.opens ? PUSHES | POPS : POPS;
    return uses.closed ? PUSHES : HOLDS;
}

/* NVTX's and Kokkos' own headers, whose insides are no library's ranges. */
static inline bool is_tool_header(const char *path)
{
    return strstr(path, "/nvtx3/") || strstr(path, "/nvToolsExt") || strstr(path, "/Kokkos_") ||
           starts_with(path, "Kokkos_");
}

#endif
