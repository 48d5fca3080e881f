/* What the parser's files share. Nothing outside parse/ includes it. */
#ifndef PARSE_PARSER_H
#define PARSE_PARSER_H

#include "parse/unit.h"

#include <clang-c/Index.h>

/* The main file has one FILE a line, and then one probe a line, numbered from here. */
enum { FIRST_INPUT_LINE = 1000, FIRST_PROBE_LINE = 1000000000 };

/* A declaration that an annotation may stand on. Offsets are in its file. */
struct target {
    unsigned start, name;
    enum { TARGET_FUNCTION, TARGET_CLASS, TARGET_NAMESPACE } kind;
    annotations *annotations;
};

struct file {
    struct source source;
    CXFile handle;
    const char *text;
    size_t size;
    bool mentions_nvgen;
    LIST(struct target) targets;
};

/* A function with all its declarations. */
struct entity {
    CXCursor first, last; /* only the last knows every attribute and an asm label */
    CXCursor shown;       /* the first in scope */
    struct file *file;    /* of that one */
    bool is_inline, is_template, in_scope;
    struct function *function;
};

struct parser {
    const struct parse_request *request;
    CXTranslationUnit clang;
    struct unit *unit;
    struct map files, macros, entities_by_cursor, scopes;
    LIST(struct file *) file_list;
    struct file *recent_file;
    unsigned stopped; /* how often clang has said that it has had enough errors */
    LIST(struct entity *) entities;
};

/* clang.c: small conveniences. */
const char *take(CXString string);
const char *name_of(CXCursor cursor);
struct file *file_for(struct parser *parser, CXFile handle);
struct file *file_at(struct parser *parser, CXSourceLocation location, unsigned *offset);
struct place place_at(struct parser *parser, CXSourceLocation location);
typedef LIST(CXCursor) cursors;
cursors children_of(CXCursor cursor);

/* declarations.c: finds the entities, and makes functions of those in scope. */
void find_declarations(struct parser *parser);
void choose_functions(struct parser *parser);
bool is_hidden(CXCursor cursor); /* it, or a class around it, is private or protected */

/* comments.c: finds a file's annotations and binds them to its targets. */
void read_annotations(struct parser *parser, struct file *file);

/* inactive.c: adds the library's functions that a file names only in branches that were skipped. */
void find_inactive_functions(struct parser *parser);

/* linkage.c: a function's name, and its symbols or the obstacle. */
void read_linkage(struct entity *entity);
const char *function_name(CXCursor cursor);
bool may_have_virtual_base(CXCursor class);

/* probes.c: expressions in the main file, and their types or errors from its parse. */
void write_probes(buffer *text, probes list, enum language language);
void read_probes(struct parser *parser);

/* replay.c: the types that expressions see. `types` are the parameters', less `this`. */
typedef LIST(CXType) type_list;
void read_real_types(const struct parser *parser, const struct entity *entity, type_list types);

/* signature.c: a function's types and the attributes that bear on a wrapper. */
void read_signature(const struct parser *parser, const struct entity *entity);

#endif
