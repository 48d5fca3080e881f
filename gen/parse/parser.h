/* The state of one parse. Nothing outside parse/ includes it. */
#ifndef PARSE_PARSER_H
#define PARSE_PARSER_H

#include "parse/unit.h"

#include <clang-c/Index.h>

/* The main file has one FILE a line, and then one probe a line, numbered from here. */
enum { FIRST_INPUT_LINE = 1000, FIRST_PROBE_LINE = 1000000000 };

#define PROBE_NAME "nvgen_probe"

/* A declaration that an annotation may stand on. Offsets are in its file. */
struct target {
    unsigned start, name;
    enum { TARGET_FUNCTION, TARGET_CLASS, TARGET_NAMESPACE } kind;
    annotations *annotations;
};

struct error_spot {
    unsigned offset;
    struct parse_error *error;
};

struct pragma {
    unsigned start, next; /* the second is where the code after it begins */
    const char *text;
    strings words;
    bool is_inactive;
};

struct file {
    struct source source;
    CXFile handle;
    const char *text;
    size_t size;
    const struct file *includer; /* the first, or null for a FILE */
    unsigned included_at;
    bool is_included;
    struct map *skipped_words; /* null until they are asked for */
    bool mentions_nvgen, includes_next;
    bool mentions_nvtx; /* set only for a parse whose statements are read */
    LIST(struct target) targets;
    annotations phases;
    LIST(struct pragma) pragmas;
    LIST(struct error_spot) errors;
};

/* A function with all its declarations. */
struct entity {
    CXCursor first, last; /* only the last knows every attribute and an asm label */
    CXCursor shown;       /* the first in scope */
    struct file *file;    /* of that one */
    CXCursor definition;
    bool is_inline, is_template, in_scope, has_error, starts_tasks;
    struct function *function;
};

struct parser {
    const struct parse_request *request;
    CXTranslationUnit clang;
    struct unit *unit;
    struct map files, macros, broken_names, entities_by_cursor, scopes, macro_definitions, barred;
    struct map defining_cursors, examined_macros,
        unsettled_macros; /* for wrappers, by a macro's name */
    LIST(struct file *) file_list;
    struct file *recent_file;
    unsigned stopped; /* how often clang has said that it has had enough errors */
    LIST(struct entity *) entities;
    bool has_constexpr_destructors;
};

#endif
