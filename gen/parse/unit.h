/* What the parser finds, as plain data: all that later stages know of the sources. */
#ifndef PARSE_UNIT_H
#define PARSE_UNIT_H

#include "base/diagnostics.h"
#include "base/map.h"
#include "parse/procedure.h"
#include "parse/reason.h"

enum language { LANGUAGE_UNKNOWN, LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA };

/* For C++ and CUDA, unless the flags name another. */
#define DEFAULT_STANDARD "-std=gnu++17"

/* Offsets in a file. */
struct extent {
    unsigned start, end;
};

/* A function or an #include, as a file's tokens show it. */
struct sketched {
    const char *name; /* qualified, or as the #include has it */
    unsigned line;
    struct extent extent;             /* of a function, from its head to its body's end */
    const struct conditional *branch; /* the innermost, or null; see code.h */
    bool has_body;
};

/* A line that declares or imports a C++20 module. */
struct module_line {
    struct extent extent;
    const char *name; /* "a.b", "a:part", ":part" or "<header>"; empty for `module;` */
    bool imports, exports;
    bool is_first; /* only comments are before it */
};

typedef LIST(struct module_line) module_lines;

static inline bool is_module_unit(module_lines lines)
{
    return lines.count && lines.items[0].is_first && !lines.items[0].imports;
}

/* What a file seems to hold in all its #if branches, with no macro expanded. */
struct sketch {
    LIST(struct sketched) functions, includes;
    LIST(struct sketched) macro_uses; /* outside any body, so that they may define functions */
    module_lines modules;
};

struct source {
    const char *path; /* as the user would write it */
    const char *real_path;
    bool is_input; /* one of the FILEs */
    bool in_scope; /* a FILE, or under a root */
    bool is_system;
    bool counts;                 /* in scope, or it declares something that the library defines */
    buffer text;                 /* if it has a body, for an overlay */
    unsigned readings;           /* how often the preprocessor went through it */
    LIST(struct extent) skipped; /* by all of those */
    const struct sketch *sketch; /* if it counts, and the parse may have missed some of it */
};

/* An #if, #elif or #else, and what it holds. */
struct branch {
    struct place place;
    const char *condition;
};

static inline bool has_include_next(const char *text)
{
    for (const char *at = text; (at = strstr(at, "include_next")); at++) {
        const char *before = at;
        while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
            before--;
        if (before > text && before[-1] == '#')
            return true;
    }
    return false;
}

/* An #include. `from` is null for a FILE's, and `directory` where the file was found beside `from`.
 */
struct inclusion {
    const struct source *from, *to;
    const char *name, *directory;
};

struct comment_line {
    const char *text;
    struct place place;
};

struct annotation {
    const char *text;                /* what follows "nvgen:" */
    struct place place;              /* of that text */
    LIST(struct comment_line) below; /* up to an empty line or the next annotation */
    const struct source *source;
    unsigned offset; /* of its comment */
    size_t index;    /* in the unit */
    bool bound;      /* to a function, class or namespace */
    bool inactive;   /* in a branch that the preprocessor skipped */
    bool is_buried;  /* prose stands before its marker, so it has no effect */
};

static inline bool is_inactive(const struct annotation *annotation)
{
    return annotation->inactive && annotation->source->counts;
}

typedef LIST(const struct annotation *) annotations;

/* A class, or one block of a namespace. */
struct scope {
    const char *name; /* empty for one that drops out of labels */
    const char *qualified_name;
    const struct scope *parent;
    const struct scope *template; /* of a specialization, which inherits its annotations */
    bool is_namespace;
    annotations annotations;
};

/* The values of NVGEN_ROLE_*. */
enum role { ROLE_PLAIN, ROLE_LOADER, ROLE_STRUCTOR, ROLE_ADJUSTOR, ROLE_DESTRUCTOR_ADJUSTOR };

struct symbol {
    const char *name;
    enum role role;
    bool guessed; /* the library may well not have it */
};

struct parameter {
    const char *name, *declaration;
    const char *source_name;      /* empty if it has none */
    const char *real_declaration; /* for expressions: with its own type, where that can be named */
    const char
        *length; /* code for its declared size, if it is an array; empty if no code gives it */
    unsigned unnamed_at; /* where a body's parameter would have its name, if it has none */
    bool is_pack;
    bool is_scalar; /* a number or a pointer, by value */
    bool is_reference;
};

/* How a wrapper declares the function. */
struct signature {
    const char *untyped; /* why only the thunk can forward it, or null */
    bool is_unsettled;   /* other macros may give it other types */
    bool wide;           /* it may use registers of more than 128 bits */
    const char *result;  /* null for void */
    LIST(struct parameter) parameters;

    /* For expressions, where the thunk forwards the call. */
    const char *result_type;  /* less any reference */
    const char *result_place; /* "integer", "real", "object" if that may be in memory, or null */
    const char *unnameable;   /* why no function can be declared with the same arguments, or null */
    unsigned stack_words;     /* the most that the arguments can take */
    bool has_this, takes_record, returns_record, returns_reference;
};

/* Where a block's first declaration can go. With an `end`, that takes a new block from `start` to
 * there. */
struct block {
    unsigned start, end;
};

/* A `phase` annotation in a body. */
struct step {
    const struct annotation *annotation;
    struct block block;
    const struct reason *no_guard; /* why the body takes none, and so no phase; or null */
    const char *mistake;           /* why no phase can stand at this place, or null */
};

struct written_label {
    const char *text;
    struct place place;
    bool is_view;
};

struct body {
    const struct unit *unit;                  /* the parse that saw it */
    LIST(const struct unit *) configurations; /* those of the same FILEs that saw it too */
    const struct source *source;
    struct place place;
    unsigned head, offset, end; /* the first is where its definition starts */
    struct block block;
    const struct reason *obstacle; /* why it takes no guard, or null */
    bool is_constexpr, calls_setjmp;
    const char *procedure; /* its key in the call graph, or null */
    LIST(struct step) steps;
    LIST(struct written_label) labels;
};

struct function {
    const char *name;
    const char *qualified_name;
    const char *other_name;     /* a Fortran procedure's symbol, which rules may use too; or null */
    const char *parameter_list; /* tells overloads apart; null in C */
    const struct scope *scope;
    const struct scope *friend_of; /* the class that first declares it as a friend, or null */
    const struct source *source;
    struct place place;
    annotations annotations;
    LIST(struct symbol) symbols;
    struct signature signature;
    strings handle_types; /* the names of the structs, unions and handles that it takes or gives */
    const struct reason *obstacle; /* why no symbol of it can be wrapped, or null */
    bool c_linkage, is_public, is_virtual, is_pure, is_deleted, never_returns, returns_twice,
        is_weak;
    bool is_variable;                /* an export that is no function, listed for its reason */
    const struct function *alias_of; /* the export of a like name at the same address, or null */
    bool is_held;            /* its library takes its address, and unknown callers may too */
    bool guesses_fall_short; /* it may have symbols beyond those that were guessed */

    /* For an overlay. With a body, the signature has that one's parameters and no more. */
    struct body *body;
    const struct reason *bodiless;   /* why no parse will find it a body for the host, or null */
    const char *identity;            /* the same in every parse */
    const struct function *template; /* of a specialization, which inherits its annotations */
    bool is_specialized, is_local;
    struct function *twin;     /* what another configuration calls the same body, or null */
    bool is_broken;            /* an error has spoilt its types */
    const struct reason *lost; /* why it has no body though its file shows one, or null */
};

static inline const char *full_name(const struct function *function)
{
    return format("%s%s", function->qualified_name,
                  function->parameter_list ? function->parameter_list : "");
}

/* The qualified names of the namespaces around a function. */
static inline strings namespaces_of(const struct function *function)
{
    strings names = {0};
    for (const struct scope *scope = function->scope; scope; scope = scope->parent)
        if (scope->is_namespace && *scope->name)
            push(&names, format("::%s", scope->qualified_name));
    return names;
}

/* In the order of NVGEN_FIELD_*. */
enum value_sort {
    VALUE_INT32,
    VALUE_UINT32,
    VALUE_INT64,
    VALUE_UINT64,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_ADDRESS,
    VALUE_TEXT,
    VALUE_STRING, /* std::string or std::string_view */
    VALUE_TYPE,   /* no value, but the name of a type */
    VALUE_OTHER,
    VALUE_DEPENDENT /* on a template's arguments */
};

struct enumerator {
    const char *name;
    uint64_t value;
};

/* A part of an expression's code that is an array, and the code for its size. */
struct bound {
    unsigned start, end;
    const char *length;
};

/* An expression over a function's parameters, and what the parser makes of it. */
struct probe {
    const struct function *function;
    struct place place;
    unsigned offset; /* of the phase where it is evaluated; 0 for the start of the function */
    const char *code;
    const char *asked; /* the code as it will be used */
    bool with_result;
    bool may_be_type;
    bool may_fail; /* an error in it goes into `failure`, and is no complaint */

    bool failed;
    const char *failure;
    bool reads_memory; /* in a body: more than constants, and parameters that are copies */
    bool calls;
    bool may_cancel; /* it calls something that may be a cancellation point */
    enum value_sort sort;
    const char *type;
    strings functions;    /* the symbols of those that it calls and no header defines */
    const char *variable; /* one that it names and no header defines */
    LIST(struct enumerator) enumerators;
    LIST(struct bound) bounds; /* of a text: the arrays that it may come from */
};

typedef LIST(struct probe *) probes;

/* The compiler's own, kept until it is known which parse counts. */
struct complaint {
    enum severity severity;
    struct place place;
    const char *text;
};

static inline const char *error_text(const struct complaint *complaint)
{
    struct place place = complaint->place;
    return place.line ? format("%s:%u: %s", place.file, place.line, complaint->text)
                      : complaint->text;
}

/* Of a function that the parse has no body for, from code that can have no guard. */
struct barred_call {
    const char *identity;
    const struct reason *reason;
};

/* The cache of parses stores every field of this, and of all that it leads to: see base/packed.h.
 */
struct unit {
    enum language language;
    const char *target; /* the triple; null if clang refused the flags */
    LIST(struct source *) sources;
    LIST(struct source *) inputs;
    LIST(struct function *) functions;
    LIST(struct annotation *) annotations;
    LIST(struct inclusion) inclusions;
    LIST(struct branch) unseen; /* those in scope that hold a function */
    LIST(struct barred_call) barred_calls;
    LIST(struct procedure *) procedures;
    LIST(struct statement *) statements; /* with the labels; see code.h */
    LIST(struct complaint) complaints;
    unsigned errors;      /* among those */
    unsigned body_errors; /* left to the compiler */
    strings missing_headers;
    strings sought_headers; /* those, and what the files in scope ask __has_include about */
    strings flags;          /* those that it was parsed with, as the real compiler takes them */
    strings files, includes;
    strings header_names; /* all that it may have looked for */
    bool lacks_input;
    const char *library_name;     /* if it is made from a library's exports, with no parse */
    bool is_configuration;        /* it is one of --config */
    bool has_c;                   /* among an overlay's parses */
    bool wrappers_include_inputs; /* or else the signatures use built-in types alone */
};

/* Text to read in place of a file's. */
struct draft {
    const char *real_path;
    buffer text;
};

typedef LIST(struct draft) drafts;

struct parse_request {
    enum language language;
    strings files;    /* as the user gave them */
    strings includes; /* each as an #include spells it */
    strings flags;
    strings roots;             /* real paths */
    probes probes;             /* if there are any, the parse is about them alone */
    const struct map *defined; /* the libraries' symbols; null if none was named */
    const char *prelude;       /* what the real compiler knows by itself */
    const char *gcc_headers;   /* the directory of that compiler's own, or null */
    const char *crash_cause;   /* the likely one, if one is known */
    bool has_own_language;     /* the language is from the source's own compile command */
    bool is_split;             /* the FILEs take several parses, so no wrapper can include them */
    bool stops_early;          /* at the first error */
    bool bodies;               /* for an overlay */
    bool labels;               /* with the bodies: those that are written by hand */
    strings openers;           /* with the labels: the names that --range gives */
    strings root_files;        /* real paths */
    const struct map *barred_calls; /* the other parses', from identity to reason; or null */
    strings other_inputs;           /* the real paths of FILEs that are parsed apart */
    strings module_files;           /* those of FILEs that declare or import C++20 modules */
    drafts drafts;
};

/* The parser is a module of its own: loading libclang takes longer than all of a cached run. */
struct parser_module {
    /* Any number of threads may parse these files, until this is called with none. */
    void (*set_parsing)(strings files);
    struct unit *(*parse)(const struct parse_request *request);
    unsigned (*clang_version)(void);
    const struct code *(*lex)(const char *path, const char *real_path);
    const struct sketch *(*sketch)(const char *real_path);
    struct map (*pair_openers)(const struct code *const *files, size_t count, strings openers);
};

#endif
