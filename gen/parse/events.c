/* Finds what NVTX or Kokkos receives from the statement that opens a range.
 *
 * The search goes from the statement into each function that has an effect on ranges. It notes the
 * assignments on its way, and takes the arguments of NVTX's calls and the members of its attributes
 * as terms, which values.h traces back to the statement. It keeps its path, from which gates.h
 * tells under what condition it has reached NVTX. */
#include "parse/events.h"

#include "parse/formulas.h"
#include "parse/gates.h"
#include "parse/known.h"
#include "parse/wording.h"

enum { LAST_NUMBER_TYPE = 6 }; /* NVTX_PAYLOAD_TYPE_FLOAT */

struct search {
    struct trail trail;
    struct wording wording;
    struct event *event;
    CXType type;   /* of the outermost object */
    cursors given; /* the statement's arguments */
    const struct descent *path;
    unsigned effects; /* those of the calls whose condition is the statement's */
    bool has_arrived; /* at one of those */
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

/* NVTX3 takes a domain or a category as a template's argument: a class with a static `name`. */
static const char *name_in_tag(struct search *search, CXType tag)
{
    CXCursor class = class_of_type(tag);
    cursors members = is_null(class) ? (cursors){0} : members_of(class);
    each (member, members)
        if (member->kind == CXCursor_VarDecl && equal(name_of(*member), "name"))
            return constant_text(&search->trail, (struct term){initializer_of(*member), NULL});
    return NULL;
}

static void take_domain_of_type(struct search *search, CXType tag)
{
    if (tag.kind == CXType_Invalid || equal(space_of(class_of_type(tag)), "nvtx3"))
        return;
    search->event->domain = name_in_tag(search, tag);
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

/* One that is given in two places is not known. */
static void take_payload(struct search *search, struct term value)
{
    struct formula *payload = &search->event->payload;
    payload->is_unknown |= payload->pieces.count || is_null(value.code) ||
                           !add_formula(&search->trail, value, FOR_NUMBER, &payload->pieces);
}

/* A named one is made as `named_category{id, name}`, or is `named_category::get<Tag>()`. */
static void take_category(struct search *search, struct term term, cursors arguments)
{
    struct event *event = search->event;
    cursors names =
        equal(name_of(term.code), "get") ? children_of(bare(first_child(term.code))) : (cursors){0};
    if (names.count)
        event->category = name_in_tag(search, clang_getCursorType(names.items[names.count - 1]));
    else if (arguments.count == 2 &&
             number_of(search, (struct term){arguments.items[0], term.frame}) >= 0)
        event->category =
            constant_text(&search->trail, (struct term){arguments.items[1], term.frame});
    event->has_unknown_category |= !event->category;
}

/* NVTX3's classes take their attributes in any order, and tell them apart by type. */
static void take_attribute(struct search *search, struct term given)
{
    struct invocation call;
    size_t used = search->trail.used.count;
    struct term term = resolve(&search->trail, given);
    CXCursor class = class_of_type(clang_getCursorType(term.code));
    const char *name = equal(space_of(class), "nvtx3") ? name_of(class) : "";
    bool is_made = *name && read_invocation(term.code, &call) && !is_null(call.class);
    bool is_copy = is_made && call.arguments.count == 1 &&
                   equal(name_of(class_of_type(clang_getCursorType(*call.arguments.items))), name);
    if (is_one_of(name, " rgb argb color ")) {
        search->trail.used.count = used;
        take_color(search, given);
    } else if (strstr(name, "category") && !is_copy) {
        take_category(search, term, is_made ? call.arguments : (cursors){0});
    } else if (equal(name, "payload") && !is_copy) {
        take_payload(search, is_made && call.arguments.count == 1
                                 ? (struct term){*call.arguments.items, term.frame}
                                 : no_term());
    } else if (is_made) {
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

/* Calls in several places have a known condition only if it is the same in all. */
static void arrive(struct search *search)
{
    struct formula *known = &search->event->condition;
    struct formula found = read_condition(&search->trail, search->path, search->effects);
    found.is_unknown |= known->is_unknown || (search->has_arrived && !are_alike(*known, found));
    *known = found;
    search->has_arrived = true;
}

static void take_primitive(struct search *search, const struct primitive *primitive,
                           const struct invocation *call, const struct frame *frame)
{
    bool is_nvtx3 = equal(primitive->space, "nvtx3");
    if (primitive->effects & search->effects)
        arrive(search);
    if (!(primitive->effects & (OPENS | MARKS)))
        return;
    if (is_nvtx3 && !is_null(call->class))
        take_domain_of_type(search, first_template_argument(call->type));
    else if (is_nvtx3 && !is_null(call->object))
        take_domain_of_type(search, first_template_argument(clang_getCursorType(call->object)));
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
    else if (equal(name, "category"))
        search->event->has_unknown_category |= number_of(search, value) != 0;
    else if (is_one_of(name, " ullValue llValue dValue uiValue iValue fValue "))
        take_payload(search, value);
    else if (equal(name, "payloadType")) /* the others have a value that is no number */
        search->event->payload.is_unknown |= (uint64_t)number_of(search, value) > LAST_NUMBER_TYPE;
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
    bool has_entered = false, is_named = is_vouched(search->trail.prover->parser, call);
    each (callee, call->callees) {
        CXCursor definition = definition_of(*callee);
        if (is_null(definition) || (frame && frame->depth > MOST_FRAMES) ||
            is_foreign(search->trail.prover->parser, definition) ||
            equal(space_of(definition), "nvtx3") ||
            !summary_of(search->trail.prover, definition)->effects)
            continue;
        if (!frame && !is_null(call->class))
            search->type = call->type;
        has_entered = true;
        search_function(search, definition, enter(frame, definition, call->arguments));
    }
    if (is_named && !has_entered)
        arrive(search);
    if (is_named && !search->wording.labels.count)
        assume_name(search, call, frame);
    each (argument, call->arguments)
        if (!frame && (has_entered || is_named))
            push(&search->given, *argument);
}

static void search_code(struct search *search, CXCursor code, const struct frame *frame)
{
    struct invocation call;
    cursors children = code.kind == CXCursor_LambdaExpr ? (cursors){0} : children_of(code);
    struct descent step = {search->path, {code, frame}, children, 0};
    for (search->path = &step; step.index < children.count; step.index++)
        search_code(search, children.items[step.index], frame);
    search->path = step.outer;
    enum operation operation = operation_of(code);
    if (read_invocation(code, &call))
        search_call(search, &call, frame);
    else if (operation == ASSIGNS && children.count == 2)
        take_assignment(search, bare(children.items[0]), (struct term){children.items[1], frame});
    else if (operation == MODIFIES && children.count)
        note_value(&search->trail, clang_getCursorReferenced(bare(children.items[0])), no_term());
}

struct event *read_event(struct prover *prover, cursors code, const struct file *file,
                         const struct statement *statement)
{
    struct event *event = NEW(struct event);
    struct search search = {{prover, file, statement->extent, .buffer = clang_getNullCursor()},
                            .event = event,
                            .effects = statement->effects & OPENS ? OPENS : CLOSES};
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
