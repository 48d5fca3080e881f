/* Small conveniences over libclang. */
#ifndef PARSE_CLANG_H
#define PARSE_CLANG_H

#include "parse/parser.h"

const char *take(CXString string);
const char *name_of(CXCursor cursor);
struct file *file_for(struct parser *parser, CXFile handle);
struct file *file_at(struct parser *parser, CXSourceLocation location, unsigned *offset);
struct place place_at(struct parser *parser, CXSourceLocation location);

/* The FILE that the main file includes at a location, or -1. */
long input_at(const struct parser *parser, CXSourceLocation location);

/* Empty if the cursor is in another file. */
struct extent extent_in(struct parser *parser, const struct file *file, CXCursor cursor);

const char *text_between(const struct file *file, unsigned start, unsigned end); /* or "" */

/* One of libclang's tokens, or a comment. */
struct lexeme {
    unsigned start, end;
    unsigned breaks; /* line ends since the one before, less spliced ones; the first has one */
    CXTokenKind kind;
};

typedef LIST(struct lexeme) lexemes;

/* Those of a part of a file, whether or not the preprocessor skipped it. */
lexemes read_lexemes(CXTranslationUnit clang, CXFile handle, struct extent extent);

size_t line_end_at(const char *at); /* its length, or 0 */
size_t splice_at(const char *at);   /* the same for a backslash that joins two lines */

typedef LIST(CXCursor) cursors;
cursors children_of(CXCursor cursor);
CXCursor first_child(CXCursor cursor); /* past the names of namespaces */
bool has_child(CXCursor cursor, enum CXCursorKind kind, const char *spelling); /* null for any */
cursors parameters_of(CXCursor function);
bool is_pack(CXCursor parameter);
struct arity arity_of(CXCursor function);
CXCursor unwrapped(CXCursor expression); /* past parentheses and implicit casts */
CXCursor statement_of(CXCursor definition);

/* libclang spells no name for what depends on a template's arguments, but knows where it ends. */
const char *last_name_in(struct parser *parser, CXCursor callee);

bool is_function(CXCursor cursor);
bool is_class(CXCursor cursor);
bool is_class_template(CXCursor cursor);
bool is_hidden(CXCursor cursor); /* it, or a class around it, is private or protected */
bool is_own(struct parser *parser, CXCursor cursor); /* it is in a file in scope */
bool is_reference_type(CXType type);
bool is_dependent(CXType type);
enum CXCursorKind function_kind(CXCursor cursor); /* of a template, that of its instances */
void **slot_for(struct map *map, CXCursor cursor);

const char *printed_head(CXCursor function);
bool prints_attribute(const char *printed, const char *attribute);

#endif
