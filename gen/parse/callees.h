/* What a call or an initialization runs, in plain code and in templates alike. */
#ifndef PARSE_CALLEES_H
#define PARSE_CALLEES_H

#include "parse/clang.h"

struct invocation {
    cursors callees; /* several where a template's arguments will choose, and none if unknown */
    cursors arguments;
    CXCursor object; /* of a method, or the null cursor for `this` */
    CXCursor class;  /* of the object that it makes, or the null cursor */
    CXType type;     /* of that object */
    const char *name;
    bool is_unqualified; /* in a template, so that its arguments' types may bring more callees */
};

/* Reads a call, a variable or a braced list. False if the cursor runs no function. */
bool read_invocation(CXCursor cursor, struct invocation *call);

/* The same for a member or a base. The initializer may be the null cursor. False if there is no
 * class to construct, or if the initializer is itself the call that does so. */
bool read_initialization(CXType type, CXCursor initializer, struct invocation *call);

/* Whether it can be called with so many arguments. */
bool takes(CXCursor function, size_t count);

/* The default of a parameter, or the initializer of a variable or member; or the null cursor. */
CXCursor initializer_of(CXCursor declaration);

/* libclang shows a default argument as an expression that is nowhere and holds nothing. */
bool is_default_argument(CXCursor argument);

/* Goes past parentheses, and past casts that run no code. */
CXCursor bare(CXCursor expression);
cursors operands_of(CXCursor cursor); /* its children that are expressions */

/* The token at a cursor's location. libclang spells no name for __func__. */
const char *word_of(CXCursor cursor);

/* The class of a type or of its elements, or the null cursor. */
CXCursor class_of_type(CXType type);

/* Whether it is a template's parameter, or a type that one has as a member. */
bool is_template_parameter(CXType type);

/* A class's declarations. Those of an instance are its template's. */
cursors members_of(CXCursor class);

/* The null cursor if the parse has none. */
CXCursor definition_of(CXCursor function);

/* The outermost namespace around a declaration, or "". */
const char *space_of(CXCursor declaration);
const char *qualified_name_of(CXCursor declaration); /* with no template arguments */

enum operation { READS, ASSIGNS, MODIFIES, ADDS, TAKES_ADDRESS };

/* What a built-in operator does to its first operand. */
enum operation operation_of(CXCursor cursor);

/* How a built-in operator is written, or "". Before version 17, libclang does not tell. */
const char *operator_of(CXCursor cursor);

static inline bool is_null(CXCursor cursor)
{
    return clang_Cursor_isNull(cursor) || clang_isInvalid(cursor.kind);
}

static inline bool is_one_of(const char *name, const char *words)
{
    return *name && is_listed(words, name, strlen(name));
}

#endif
