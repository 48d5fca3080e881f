/* What the parser's files share. Nothing outside parse/ includes it. */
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

struct file {
    struct source source;
    CXFile handle;
    const char *text;
    size_t size;
    bool mentions_nvgen, includes_next;
    LIST(struct target) targets;
    annotations phases;
    LIST(unsigned) error_offsets;
};

/* A function with all its declarations. */
struct entity {
    CXCursor first, last; /* only the last knows every attribute and an asm label */
    CXCursor shown;       /* the first in scope */
    struct file *file;    /* of that one */
    CXCursor definition;
    bool is_inline, is_template, in_scope, has_error;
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
    bool has_constexpr_destructors;
};

/* clang.c: small conveniences. */
const char *take(CXString string);
const char *name_of(CXCursor cursor);
struct file *file_for(struct parser *parser, CXFile handle);
struct file *file_at(struct parser *parser, CXSourceLocation location, unsigned *offset);
struct place place_at(struct parser *parser, CXSourceLocation location);
typedef LIST(CXCursor) cursors;
cursors children_of(CXCursor cursor);
CXCursor first_child(CXCursor cursor); /* past the names of namespaces */
cursors parameters_of(CXCursor function);
bool is_function(CXCursor cursor);
enum CXCursorKind function_kind(CXCursor cursor); /* of a template, that of its instances */
void **slot_for(struct map *map, CXCursor cursor);

/* bodies.c: for an overlay. Offsets are in the file; the extent is empty if it is elsewhere. */
struct extent {
    unsigned start, end;
};
struct extent extent_in(struct parser *parser, const struct file *file, CXCursor cursor);
CXCursor statement_of(CXCursor definition);
bool read_block(struct parser *parser, const struct file *file, CXCursor compound,
                struct block *block);
void read_body(struct parser *parser, struct entity *entity);

/* body_probes.c: as probes.c, for an overlay. */
typedef LIST(struct CXUnsavedFile) unsaved_files;
void write_body_probes(unsaved_files *files, probes list);
void read_body_probes(struct parser *parser, probes *list);
bool is_dependent(CXType type);

/* effort.c */
void find_trivial_bodies(struct parser *parser);

/* labels.c */
void read_labels(struct parser *parser, CXCursor definition, struct body *body);

/* steps.c */
void read_steps(struct parser *parser, const struct file *file, CXCursor statement,
                struct body *body);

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
const char *device_obstacle(CXCursor cursor);
bool may_have_virtual_base(CXCursor class);

/* probes.c: expressions in the main file, and their types or errors from its parse. */
void write_probes(buffer *text, probes list, enum language language);
void read_probes(struct parser *parser);
void read_probe_type(struct probe *probe, CXType pointer);

/* replay.c: the types that expressions see. `types` are the parameters', less `this`. */
typedef LIST(CXType) type_list;
void read_real_types(const struct parser *parser, const struct entity *entity, type_list types);

/* signature.c: a function's types and the attributes that bear on a wrapper. */
const char *printed_head(CXCursor function);
bool prints_attribute(const char *printed, const char *attribute);
bool never_returns(CXCursor function);
void read_signature(const struct parser *parser, const struct entity *entity);

#endif
