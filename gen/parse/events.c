/* Finds what NVTX or Kokkos receives from the statement that opens a range.
 *
 * The search goes from the statement into each function that has an effect on ranges. It notes the
 * assignments on its way, and takes the arguments of NVTX's calls and the members of its attributes
 * as terms, which values.h traces back to the statement. Conditions are not evaluated. */
#include "parse/events.h"

#include "parse/known.h"
#include "parse/wording.h"

struct search {
    struct trail trail;
    struct wording wording;
    struct event *event;
    CXType type;   /* of the outermost object */
    cursors given; /* the statement's arguments */
};

/* -1 unless it is constant. */
static int64_t number_of(struct search *search, struct term term)
{
    size_t used = search->trail.used.count;
    term = resolve(&search->trail, term);
    CXEvalResult result = is_null(term.code) || is_dependent(clang_getCursorType(term.code))
                              ? NULL
                              : clang_Cursor_Evaluate(term.code);
    int64_t number = result && clang_EvalResult_getKind(result) == CXEval_Int
                         ? clang_EvalResult_getAsLongLong(result) & UINT32_MAX
                         : -1;
    if (result)
        clang_EvalResult_dispose(result);
    struct invocation call;
    if (number < 0 && read_invocation(term.code, &call) && equal(space_of(call.class), "nvtx3")) {
        number = 0; /* rgb, argb, or a color made of one */
        each (argument, call.arguments) {
            int64_t part = number_of(search, (struct term){*argument, term.frame});
            number = part < 0 || number < 0 ? -1 : (number << 8 | part) & UINT32_MAX;
        }
    }
    if (number < 0)
        search->trail.used.count = used;
    return number;
}

static void take_color(struct search *search, struct term term)
{
    int64_t color = number_of(search, term);
    search->event->color = color < 0 ? 0 : (uint32_t)color | 0xFF000000;
}

/* NVTX3 takes a domain as a template's argument: a class with a static member `name`. */
static void take_domain_of_type(struct search *search, CXType tag)
{
    CXCursor class = class_of_type(tag);
    if (tag.kind == CXType_Invalid || equal(space_of(class), "nvtx3"))
        return;
    cursors members = is_null(class) ? (cursors){0} : members_of(class);
    each (member, members)
        if (member->kind == CXCursor_VarDecl && equal(name_of(*member), "name"))
            search->event->domain =
                constant_text(&search->trail, (struct term){initializer_of(*member), NULL});
    search->event->has_unknown_domain = !search->event->domain;
}

static CXType first_template_argument(CXType type)
{
    return clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(type), 0);
}

static void take_domain(struct search *search, struct term handle)
{
    struct invocation call;
    handle = resolve(&search->trail, handle);
    if (handle.code.kind == CXCursor_CXXNullPtrLiteralExpr ||
        handle.code.kind == CXCursor_GNUNullExpr || handle.code.kind == CXCursor_IntegerLiteral)
        return;
    if (read_invocation(handle.code, &call) && equal(call.name, "nvtxDomainCreateA") &&
        call.arguments.count) {
        struct term name =
            resolve(&search->trail, (struct term){*call.arguments.items, handle.frame});
        search->event->domain = constant_text(&search->trail, name);
        /* D::name, in a template that clang has not instantiated. */
        if (!search->event->domain && is_dependent(clang_getCursorType(name.code)) &&
            equal(last_name_in(search->trail.prover->parser, name.code), "name") &&
            clang_Type_getNumTemplateArguments(clang_getCanonicalType(search->type)) == 1)
            take_domain_of_type(search, first_template_argument(search->type));
    }
    search->event->has_unknown_domain = !search->event->domain;
}

/* NVTX3's classes take their attributes in any order, and tell them apart by type. */
static void take_attribute(struct search *search, struct term given)
{
    struct invocation call;
    size_t used = search->trail.used.count;
    struct term term = resolve(&search->trail, given);
    CXCursor class = class_of_type(clang_getCursorType(term.code));
    const char *name = equal(space_of(class), "nvtx3") ? name_of(class) : "";
    if (is_one_of(name, " rgb argb color ")) {
        search->trail.used.count = used;
        take_color(search, given);
    } else if (strstr(name, "category") || strstr(name, "payload")) {
        search->event->attribute = strstr(name, "category") ? "category" : "payload";
    } else if (*name && read_invocation(term.code, &call) && !is_null(call.class)) {
        each (argument, call.arguments)
            take_attribute(search, (struct term){*argument, term.frame});
    } else if (term.code.kind == CXCursor_InitListExpr) {
        cursors parts = operands_of(term.code);
        each (part, parts)
            take_attribute(search, (struct term){*part, term.frame});
    } else if (!is_null(term.code)) {
        search->trail.used.count = used;
        push(&search->wording.labels, given);
    }
}

static void take_primitive(struct search *search, const struct primitive *primitive,
                           const struct invocation *call, const struct frame *frame)
{
    bool is_nvtx3 = equal(primitive->space, "nvtx3");
    if (!(primitive->effects & (OPENS | MARKS)))
        return;
    if (is_nvtx3 && !is_null(call->class))
        take_domain_of_type(search, first_template_argument(call->type));
    each (argument, call->arguments)
        if (is_nvtx3)
            take_attribute(search, (struct term){*argument, frame});
        else if (argument - call->arguments.items == primitive->label)
            push(&search->wording.labels, {*argument, frame});
        else if (argument - call->arguments.items == primitive->domain)
            take_domain(search, (struct term){*argument, frame});
}

/* Adds an argument of a printf, or all those of the frame that a pack or a va_list stands for. */
static void add_printed(struct search *search, struct term term, bool is_list)
{
    const struct frame *frame = term.frame;
    long index = parameter_index((struct term){bare(term.code), frame});
    bool is_pack = term.code.kind == CXCursor_PackExpansionExpr;
    if (frame && (is_list || is_pack))
        for (size_t i = frame->parameters.count - is_pack; i < frame->arguments.count; i++)
            add_printed(search, (struct term){frame->arguments.items[i], frame->caller}, false);
    else if (index >= 0)
        add_printed(search, argument_at(frame, (size_t)index), false);
    else
        push(&search->wording.printed, term);
}

static void take_printf(struct search *search, const struct invocation *call,
                        const struct frame *frame)
{
    size_t first = ends_with(call->name, "snprintf") ? 2 : 1;
    struct invocation inner;
    if (call->arguments.count <= first)
        return;
    CXCursor target = bare(*call->arguments.items);
    if (read_invocation(target, &inner) && !is_null(inner.object))
        target = bare(inner.object);
    search->trail.buffer = clang_getCursorReferenced(target);
    search->wording.printed = (terms){0};
    for (size_t i = first; i < call->arguments.count; i++)
        add_printed(search, (struct term){call->arguments.items[i], frame},
                    i > first && *call->name == 'v');
}

static void take_assignment(struct search *search, CXCursor target, struct term value)
{
    CXCursor named = clang_getCursorReferenced(target);
    const char *name = name_of(named);
    unsigned offset;
    const struct file *file =
        file_at(search->trail.prover->parser, clang_getCursorLocation(named), &offset);
    if (named.kind != CXCursor_FieldDecl || !file || !is_tool_header(file->source.path))
        note_value(&search->trail, named, value);
    else if (is_one_of(name, " ascii unicode registered "))
        push(&search->wording.labels, value);
    else if (equal(name, "color"))
        take_color(search, value);
    else if (is_one_of(name, " category payloadType ") && number_of(search, value) != 0)
        search->event->attribute = equal(name, "category") ? "category" : "payload";
}

/* The first text among the arguments is the name, and the rest fill it in if it holds a %. */
static void assume_name(struct search *search, const struct invocation *call,
                        const struct frame *frame)
{
    each (argument, call->arguments) {
        struct term term = {*argument, frame};
        const char *type =
            take(clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(*argument))));
        if (search->wording.printed.count) {
            add_printed(search, term, false);
        } else if (!search->wording.labels.count && strstr(type, "char") &&
                   !is_default_argument(*argument)) {
            const char *text = constant_text(&search->trail, term);
            push(text && strchr(text, '%') ? &search->wording.printed : &search->wording.labels,
                 term);
        }
    }
    search->wording.is_assumed = true;
}

static void search_code(struct search *search, CXCursor code, const struct frame *frame);

static void search_function(struct search *search, CXCursor definition, const struct frame *frame)
{
    for (size_t i = 0; i < frame->parameters.count; i++) {
        CXCursor named = clang_getCursorReferenced(bare(argument_at(frame, i).code));
        if (named.kind == CXCursor_EnumConstantDecl)
            push(&search->event->enumerators, qualified_name_of(named));
    }
    cursors children = children_of(definition);
    each (child, children)
        if (child > children.items && child[-1].kind == CXCursor_MemberRef)
            note_value(&search->trail, clang_getCursorReferenced(child[-1]),
                       (struct term){*child, frame});
    each (child, children)
        if (child->kind != CXCursor_ParmDecl)
            search_code(search, *child, frame);
}

static void search_call(struct search *search, const struct invocation *call,
                        const struct frame *frame)
{
    const struct primitive *primitive = primitive_of(call);
    if (primitive) {
        take_primitive(search, primitive, call, frame);
        return;
    }
    if (is_one_of(call->name, " snprintf sprintf vsnprintf vsprintf "))
        take_printf(search, call, frame);
    if (!is_null(call->object) &&
        is_one_of(call->name,
                  " operator= operator+= append assign insert erase replace resize push_back "))
        note_value(&search->trail, clang_getCursorReferenced(bare(call->object)),
                   (struct term){equal(call->name, "operator=") && call->arguments.count
                                     ? *call->arguments.items
                                     : clang_getNullCursor(),
                                 frame});
    bool is_followed = false, is_named = is_vouched(search->trail.prover->parser, call);
    each (callee, call->callees) {
        CXCursor definition = definition_of(*callee);
        if (is_null(definition) || (frame && frame->depth > MOST_FRAMES) ||
            is_foreign(search->trail.prover->parser, definition) ||
            equal(space_of(definition), "nvtx3") ||
            !summary_of(search->trail.prover, definition)->effects)
            continue;
        if (!frame && !is_null(call->class))
            search->type = call->type;
        is_followed = true;
        search_function(search, definition, enter(frame, definition, call->arguments));
    }
    if (is_named && !search->wording.labels.count)
        assume_name(search, call, frame);
    each (argument, call->arguments)
        if (!frame && (is_followed || is_named))
            push(&search->given, *argument);
}

static void search_code(struct search *search, CXCursor code, const struct frame *frame)
{
    struct invocation call;
    cursors children = code.kind == CXCursor_LambdaExpr ? (cursors){0} : children_of(code);
    each (child, children)
        search_code(search, *child, frame);
    enum operation operation = operation_of(code);
    if (read_invocation(code, &call))
        search_call(search, &call, frame);
    else if (operation == ASSIGNS && children.count == 2)
        take_assignment(search, bare(children.items[0]), (struct term){children.items[1], frame});
    else if (operation == MODIFIES && children.count)
        note_value(&search->trail, clang_getCursorReferenced(bare(children.items[0])), no_term());
}

struct event *read_event(struct prover *prover, cursors code, struct extent extent)
{
    struct event *event = NEW(struct event);
    struct search search = {{prover, extent, .buffer = clang_getNullCursor()}, .event = event};
    each (cursor, code)
        search_code(&search, *cursor, NULL);
    choose_name(&search.trail, &search.wording, event);
    each (argument, search.given) {
        struct extent at = written_at(&search.trail, (struct term){*argument, NULL});
        each (used, search.trail.used)
            at = clang_equalCursors(*used, *argument) ? (struct extent){0} : at;
        if (at.end)
            push(&event->unused, at);
    }
    return event;
}
