/* The call graph as plain data: what each body does, and whom it calls from within which loops. */
#ifndef PARSE_PROCEDURE_H
#define PARSE_PROCEDURE_H

#include "base/text.h"

/* One scale for the loops around a call and those inside a function. Nested ones add up. */
enum {
    FEW_TIMES = 1,   /* a loop over iterations, or with a small constant bound */
    PER_ELEMENT = 2, /* a loop over data */
    DEEPEST = 6,     /* deeper nests count as this */
    IN_PARALLEL = 7  /* inside only: a launch, or a parallel region */
};

static inline unsigned char without_few_times(unsigned loops)
{
    return (unsigned char)(loops - loops % PER_ELEMENT);
}

/* The loops of one nest inside those of another. Any number that run a few times count as one. */
static inline unsigned char nest(unsigned outer, unsigned inner)
{
    if (inner == IN_PARALLEL)
        return IN_PARALLEL;
    unsigned few = outer % PER_ELEMENT || inner % PER_ELEMENT ? FEW_TIMES : 0;
    unsigned sum = without_few_times(outer) + without_few_times(inner) + few;
    return (unsigned char)(sum < DEEPEST ? sum : DEEPEST);
}

static inline bool is_operator_name(const char *name)
{
    return starts_with(name, "operator") && !is_name_byte(name[strlen("operator")]);
}

enum class_shape { CLASS_PLAIN, CLASS_CONTAINER, CLASS_ITERATOR };

enum call_kind {
    CALL_MADE,
    CALL_FUNCTOR,         /* the callee is an argument of another call */
    CALL_THROUGH_POINTER, /* the callee is any function of its type whose address is taken */
    CALL_IMPLIED          /* by a constructor: the object will be assigned and destroyed */
};

struct call {
    strings keys;       /* of the functions that it may mean */
    const char *or_key; /* if those give none; may be null */
    unsigned arguments;
    unsigned char around;  /* how often it runs in one call of its caller */
    unsigned char nesting; /* what those loops add to its caller's size */
    unsigned char unseen;  /* the size of a callee that no parse has a body for */
    enum call_kind kind;
    bool is_conditional;
    bool is_last; /* its caller returns straight after it, so the compiler may make it a jump */
    bool is_virtual;
    bool is_query; /* in a template: it has no arguments and its value is used, as `v.size()` */
    bool is_open;  /* it may mean a function that has none of the keys */
};

#define ANY_ARGUMENTS UINT32_MAX

/* How many arguments a function takes. */
struct arity {
    unsigned least, most;
};

/* A function with a body, whether or not it is in scope. */
struct procedure {
    strings keys; /* the first is its place, which is the same in every parse */
    const char *name;
    bool is_reference; /* it only adds keys to the function of the first, whose body any parse may
                          have */
    struct arity arity;
    unsigned statements;
    unsigned char size;           /* of its own loops */
    bool works;                   /* it loops or allocates, or an error may hide that */
    enum class_shape class_shape; /* of a member's class */
    bool is_member, is_structor, is_forced_inline, is_for_device, is_kernel;
    bool gives_nothing;
    bool may_be_for_device; /* under a compiler for one */
    LIST(struct call) calls;
};

#endif
