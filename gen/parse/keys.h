/* The names by which a call finds the bodies that it may mean. */
#ifndef PARSE_KEYS_H
#define PARSE_KEYS_H

#include "parse/clang.h"

/* It is empty when zeroed, but for the parser. */
struct keys {
    struct parser *parser;
    struct map procedures, identities;
    cursors definitions; /* of each procedure so far */
};

/* Adds one to the unit at the first request. */
struct procedure *procedure_for(struct keys *keys, CXCursor definition);

/* Null for a function of the system's or of another library, whose body is not read. */
const char *key_for(struct keys *keys, CXCursor function);
const char *member_key(CXCursor class, const char *name);
const char *pointer_key(CXType function, int arguments);

void add_target(struct keys *keys, struct call *call, CXCursor function);

/* For a callee that a template's arguments decide. False if it has no name to go by. */
bool add_targets_by_name(struct keys *keys, struct call *call, CXCursor callee);

/* Gives each function whose address the code in scope takes the keys of its type. */
void add_pointer_keys(struct keys *keys);

#endif
