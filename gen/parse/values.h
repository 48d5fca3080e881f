/* Traces a value inside an opener back to the statement that uses the opener. */
#ifndef PARSE_VALUES_H
#define PARSE_VALUES_H

#include "parse/effects.h"

enum { MOST_FRAMES = 24, MOST_STEPS = 2 * MOST_FRAMES, MOST_TERMS = 2000 };

/* One call on the way from the statement. */
struct frame {
    const struct frame *caller;
    cursors parameters, arguments;
    unsigned depth;
};

struct term {
    CXCursor code;
    const struct frame *frame; /* null in the statement itself */
};

typedef LIST(struct term) terms;

/* The value that was given to a variable or a member. Its code is null if there were several. */
struct binding {
    CXCursor declaration;
    struct term value;
};

/* What is known of one statement's values. */
struct trail {
    struct prover *prover;
    const struct file *file;
    struct extent extent;
    LIST(struct binding) bindings;
    CXCursor buffer; /* the one that a printf writes to */
    cursors used;    /* the statement's expressions that a term has led to */
    unsigned terms;  /* how many were resolved */
};

static inline struct term no_term(void)
{
    return (struct term){clang_getNullCursor(), NULL};
}

const struct frame *enter(const struct frame *caller, CXCursor definition, cursors arguments);
struct term argument_at(const struct frame *frame, size_t index);
long parameter_index(struct term term); /* -1 unless the term names a parameter */

void note_value(struct trail *trail, CXCursor declaration, struct term value);
struct term resolve(struct trail *trail, struct term term);

/* One step of that: what a parameter, a variable or a call stands for. Its code may be null. */
struct term step_back(const struct trail *trail, struct term term);

/* Follows parameters alone, so that a value keeps the casts and names that it is written with. */
struct term as_written(struct trail *trail, struct term term);

/* Where the statement spells an expression, as a macro's argument too. Empty if it does not. */
struct extent written_at(const struct trail *trail, struct term term);

/* These give null for a literal with an escape that an annotation cannot spell. */
const char *text_of_literal(CXCursor literal);
const char *constant_text(struct trail *trail, struct term term);

const char *function_word(CXCursor code); /* "__func__" or its like, or null for any other code */

bool is_buffer(const struct trail *trail, struct term term);

#endif
