#include "check/openers.h"

#include <stdlib.h>

enum { NONE = -1, MOST_NESTED = 12, MOST_EXPANSIONS = 400 };

static const struct primitive {
    const char *space, *names;
    unsigned effects;
    int label, domain; /* which argument each is */
} primitives[] = {
    {"", " nvtxRangePushA nvtxRangePushW nvtxRangePush ", PUSHES, 0, NONE},
    {"", " nvtxRangeStartA nvtxRangeStartW nvtxRangeStart ", STARTS, 0, NONE},
    {"", " nvtxMarkA nvtxMarkW nvtxMark ", MARKS, 0, NONE},
    {"", " nvtxRangePushEx ", PUSHES, NONE, NONE},
    {"", " nvtxRangeStartEx ", STARTS, NONE, NONE},
    {"", " nvtxMarkEx nvtxDomainMarkEx ", MARKS, NONE, NONE},
    {"", " nvtxDomainRangePushEx ", PUSHES, NONE, 0},
    {"", " nvtxDomainRangeStartEx ", STARTS, NONE, 0},
    {"", " nvtxRangePop nvtxDomainRangePop ", POPS, NONE, NONE},
    {"", " nvtxRangeEnd nvtxDomainRangeEnd ", ENDS, NONE, NONE},
    {"", " nvtxDomainRegisterStringA ", 0, 1, NONE},
    {"", " NVTX3_FUNC_RANGE ", HOLDS, NONE, NONE},
    {"", " NVTX3_FUNC_RANGE_IN ", HOLDS, NONE, 0},
    {"nvtx3", " scoped_range scoped_range_in thread_range domain_thread_range ", HOLDS, 0, NONE},
    {"nvtx3", " unique_range unique_range_in ", HOLDS | HOLDS_UNIQUE, 0, NONE},
    {"nvtx3", " start_range start_range_in ", STARTS, 0, NONE},
    {"nvtx3", " end_range end_range_in ", ENDS, NONE, NONE},
    {"nvtx3", " mark mark_in ", MARKS, 0, NONE},
    {"nvtx3", " event_attributes registered_string_in ", 0, 0, NONE},
    {"Kokkos::Profiling", " pushRegion ", PUSHES, 0, NONE},
    {"Kokkos::Profiling", " popRegion ", POPS, NONE, NONE},
    {"Kokkos::Profiling", " ScopedRegion ", HOLDS, 0, NONE},
    {"Kokkos::Profiling", " ProfilingSection ", STARTS, 0, NONE},
    {"Kokkos::Profiling", " markEvent ", MARKS, 0, NONE},
    {"Kokkos::Tools", " pushRegion ", PUSHES, 0, NONE},
    {"Kokkos::Tools", " popRegion ", POPS, NONE, NONE},
};

/* What is given to NVTX anywhere on the way, whichever branch that is in. */
struct facts {
    unsigned effects, depth, expansions;
    phrases labels, arguments, formatted;
    struct phrase format, color, domain;
    const char *other_work, *attribute;
    bool in_macro; /* what the code declares or jumps out of is the caller's */
};

/* NAME(...), or the declaration NAME variable(...). */
struct invocation {
    struct qualified callee;
    const struct token *variable, *end;
    phrases arguments;
    bool is_called;
};

static struct invocation read_call(const struct token *at, const struct token *end)
{
    struct invocation call = {.callee = read_qualified(at, end)};
    call.end = call.callee.end;
    if (call.end + 1 < end && is_identifier(call.end) && is_among(call.end + 1, " ( { ; "))
        call.variable = call.end++;
    call.is_called = call.end < end && is_among(call.end, " ( { ");
    if (call.is_called) {
        call.arguments = split_at(inside(call.end, end), ",", true);
        call.end = after_group(call.end, end);
    }
    return call;
}

static const struct primitive *primitive_for(const struct context *context, const char *name)
{
    const char *last = last_part(name);
    for (const struct primitive *one = primitives; one < primitives + COUNT(primitives); one++)
        if (is_listed(one->names, last, strlen(last)) &&
            (!*one->space || starts_with(name, format("%s::", one->space)) ||
             can_mean(context, name, format("%s::%s", one->space, last))))
            return one;
    return NULL;
}

static bool is_named_opener(const struct context *context, const char *name)
{
    struct library *library = context->library;
    each (opener, library->openers)
        if (can_mean(context, name, *opener) || ends_with(name, format("::%s", *opener)))
            return map_add(&library->used_openers, *opener), true;
    return false;
}

static void walk(const struct context *context, struct phrase code, struct facts *facts);

static struct context context_in(const struct context *outer, const struct defined *definition)
{
    return definition->kind == FUNCTION
               ? (struct context){outer->library, definition->code, definition->name}
               : *outer;
}

static bool starts_name(struct phrase code, const struct token *at)
{
    return is_identifier(at) &&
           (at == code.first ||
            !(is_among(at - 1, " . -> ") || (is(at - 1, "::") && at - 1 > code.first &&
                                             (is_identifier(at - 2) || is(at - 2, ">")))));
}

static const struct opening *summary_of(const struct context *context, struct defined *definition);

/* A macro's effects depend on its arguments, so this asks only whether it names something that has
 * any. */
static unsigned effects_named(const struct context *context, struct phrase code)
{
    unsigned effects = 0;
    each_token (at, code) {
        const char *name = starts_name(code, at) ? read_qualified(at, code.end).name : "";
        const struct primitive *primitive = primitive_for(context, name);
        effects |= primitive ? primitive->effects : is_named_opener(context, name) ? HOLDS : 0;
        for (struct defined *one = definitions_of(context->library, name); one; one = one->next)
            effects |= summary_of(context, one)->effects;
    }
    return effects;
}

/* A function that both opens and closes has a range of its own. */
static unsigned left_to_caller(const struct facts *facts)
{
    unsigned opens = facts->effects & (PUSHES | STARTS), closes = facts->effects & (POPS | ENDS);
    return facts->effects == MARKS ? MARKS : !opens == !closes ? 0 : opens | closes;
}

/* The range that a constructor's initializers give to a member or a base. */
static unsigned held_by_members(const struct context *context, struct phrase body)
{
    struct facts facts = {0};
    struct phrase initializers = {body.first, body.first};
    while (is(body.first, ":") && after_group(initializers.end, body.end) < body.end)
        initializers.end = after_group(initializers.end, body.end);
    walk(context, initializers, &facts);
    return facts.effects & (HOLDS | HOLDS_UNIQUE);
}

static const struct opening *summary_of(const struct context *context, struct defined *definition)
{
    if (definition->summary)
        return definition->summary;
    struct opening *summary = definition->summary = NEW(struct opening);
    struct context inner = context_in(context, definition);
    struct facts facts = {0};
    if (definition->kind == MACRO || definition->kind == ALIAS) {
        summary->effects = effects_named(context, definition->body);
    } else if (definition->kind == FUNCTION) {
        walk(&inner, definition->body, &facts);
        unsigned held = held_by_members(&inner, definition->body);
        summary->effects = held ? held : left_to_caller(&facts);
        summary->other_work = facts.other_work;
    }
    return summary;
}

/* Of several, in #if branches, the one that opens ranges. */
static struct defined *macro_for(const struct context *context, const struct token *name)
{
    struct defined *found = NULL;
    if (!is_identifier(name) || name->is_final || name->is_given ||
        primitive_for(context, name->text))
        return NULL;
    for (struct defined *one = definitions_of(context->library, name->text); one; one = one->next)
        if (one->kind == MACRO &&
            (summary_of(context, one)->effects
                 ? !found || !found->summary->effects
                 : !found && name->is_expanded && !is_named_opener(context, name->text)))
            found = one;
    return found;
}

static tokens expand(const struct context *context, struct phrase code, struct facts *facts)
{
    tokens out = {0};
    for (const struct token *at = code.first; at < code.end;) {
        const struct defined *macro = macro_for(context, at);
        if (!macro || (macro->takes_arguments && (at + 1 == code.end || !is(at + 1, "("))) ||
            facts->expansions++ > MOST_EXPANSIONS) {
            push(&out, *at++);
            continue;
        }
        phrases arguments = {0}, expanded = {0};
        if (macro->takes_arguments)
            arguments = split_at(inside(at + 1, code.end), ",", false);
        each (argument, arguments) {
            push(&facts->arguments, *argument);
            push(&expanded, phrase_of(expand(context, *argument, facts)));
        }
        tokens rest = substitute(macro, macro->body, macro->parameters, arguments, expanded);
        for (at = macro->takes_arguments ? after_group(at + 1, code.end) : at + 1; at < code.end;
             at++)
            push(&rest, *at);
        code = phrase_of(rest);
        at = code.first;
    }
    return out;
}

static const struct defined *class_called(const struct context *context, const char *name)
{
    const struct defined *one = definitions_of(context->library, name);
    while (one && one->kind != CLASS)
        one = one->next;
    return one;
}

static bool takes(const struct defined *function, size_t count)
{
    size_t least = 0, most = 0;
    each (parameter, function->parameters) {
        least +=
            !parameter->is_pack && !parameter->fallback.first && !equal(parameter->name, "void");
        most += parameter->is_pack ? count + 1 : 1;
    }
    return least <= count && count <= most;
}

static struct defined *function_for(const struct context *context, const char *name, size_t count)
{
    for (struct defined *one = definitions_of(context->library, name); one; one = one->next)
        if (one->kind == FUNCTION && can_mean(context, name, one->name) &&
            summary_of(context, one)->effects && takes(one, count))
            return one;
    return NULL;
}

static void note_work(struct facts *facts, const char *work)
{
    facts->other_work = facts->other_work ? facts->other_work : work;
}

static void enter(const struct context *context, const struct defined *definition,
                  parameter_texts template_parameters, const struct invocation *call,
                  struct facts *facts)
{
    phrases types = split_at(call->callee.arguments, ",", true);
    tokens body = substitute(definition, definition->body, definition->parameters, call->arguments,
                             call->arguments);
    body = substitute(definition, phrase_of(body), template_parameters, types, types);
    for (size_t i = 0; i < definition->parameters.count || i < call->arguments.count; i++)
        push(&facts->arguments, i < call->arguments.count
                                    ? call->arguments.items[i]
                                    : definition->parameters.items[i].fallback);
    struct context inner = context_in(context, definition);
    const char *work = facts->other_work;
    bool is_variadic = false;
    each (parameter, definition->parameters)
        is_variadic |= equal(parameter->name, "__VA_ARGS__") && parameter->is_pack;
    walk(&inner, phrase_of(body), facts);
    if (is_variadic && facts->format.first) { /* through a va_list */
        facts->formatted = (phrases){0};
        for (size_t i = definition->parameters.count - 1; i < call->arguments.count; i++)
            push(&facts->formatted, call->arguments.items[i]);
    }
    facts->other_work = work;
    note_work(facts, definition->summary->other_work);
}

static const char *work_of_parts(const struct context *context, const struct defined *class,
                                 unsigned depth);

static bool enter_class(const struct context *context, const struct invocation *call,
                        struct facts *facts)
{
    const char *name = call->callee.name, *last = last_part(name);
    if (!definitions_of(context->library, name))
        return false;
    struct defined *constructor =
        function_for(context, format("%s::%s", name, last), call->arguments.count);
    if (!constructor)
        return false;
    const struct opening *destructor = &(struct opening){0};
    const char *own =
        format("%.*s~%s", (int)(strlen(constructor->name) - strlen(last)), constructor->name, last);
    for (struct defined *one = definitions_of(context->library, own); one; one = one->next)
        if (equal(one->name, own) && !destructor->effects)
            destructor = summary_of(context, one);
    unsigned effects = constructor->summary->effects;
    if (!(effects & HOLDS) && !(destructor->effects & (POPS | ENDS)))
        return false;
    const struct defined *class = class_called(context, name);
    for (struct defined *one = definitions_of(context->library, name); one; one = one->next)
        if (one->kind == CLASS && one->body.first <= constructor->body.first &&
            constructor->body.end <= one->body.end)
            class = one;

    unsigned earlier = facts->effects;
    enter(context, constructor, class ? class->template_parameters : (parameter_texts){0}, call,
          facts);
    note_work(facts, class ? work_of_parts(context, class, facts->depth + 1) : NULL);
    note_work(facts, destructor->other_work);
    facts->effects = earlier | HOLDS | (effects & (STARTS | HOLDS_UNIQUE) ? HOLDS_UNIQUE : 0);
    return true;
}

static void take_primitive(const struct primitive *primitive, const struct invocation *call,
                           struct facts *facts)
{
    static const struct token function_name[2] = {{.text = "__func__"}};
    facts->effects |= primitive->effects;
    if (starts_with(call->callee.name, "NVTX3_FUNC_RANGE"))
        push(&facts->labels, {function_name, function_name + 1});
    if (call->callee.arguments.first)
        facts->domain = call->callee.arguments;
    each (argument, call->arguments) {
        const char *type = last_part(read_qualified(argument->first, argument->end).name);
        bool is_nvtx3 = equal(primitive->space, "nvtx3");
        if (is_nvtx3 && is_listed(" rgb argb color ", type, strlen(type)))
            facts->color = *argument;
        else if (is_nvtx3 && holds_any(type, "category payload"))
            facts->attribute = type;
        else if (is_nvtx3 || argument - call->arguments.items == primitive->label)
            push(&facts->labels, *argument);
        else if (argument - call->arguments.items == primitive->domain)
            facts->domain = *argument;
    }
}

static enum level level_in(struct phrase argument)
{
    static const char *const words[] = {" user ", " api ", " internal detail debug ",
                                        " all verbose trace "};
    struct qualified name = read_qualified(argument.first, argument.end);
    strings parts = split(name.end == argument.end ? name.name : "", ":_");
    if (parts.count < 2 || !holds_any(name.name, "level log nvtx trace range prof"))
        return LEVEL_UNSET;
    for (size_t i = 0; i < COUNT(words); i++)
        if (strcasestr(words[i], format(" %s ", parts.items[parts.count - 1])))
            return (enum level)(LEVEL_USER + i);
    return LEVEL_UNSET;
}

/* For one of --range whose definition tells nothing. */
static void assume(const struct context *context, const struct invocation *call,
                   struct facts *facts)
{
    const char *name = last_part(call->callee.name);
    strings words = split(name, "_");
    const char *last = words.count ? words.items[words.count - 1] : "";
    size_t earlier = facts->labels.count;
    facts->effects |= call->variable || class_called(context, name) ? HOLDS
                      : holds_any(last, "pop end stop")             ? POPS
                      : holds_any(last, "push begin")               ? PUSHES
                      : strpbrk(name, "abcdefghijklmnopqrstuvwxyz") ? PUSHES
                                                                    : HOLDS;
    each (argument, call->arguments) {
        bool is_text = false;
        each_token (at, *argument)
            is_text |= is_string(at) || is_among(at, " __func__ __FUNCTION__ ");
        push(&facts->arguments, *argument);
        if (facts->format.first && !level_in(*argument))
            push(&facts->formatted, *argument);
        else if (is_text && facts->labels.count == earlier && strchr(spell(*argument), '%'))
            push(&facts->labels, facts->format = *argument);
        else if (is_text && facts->labels.count == earlier)
            push(&facts->labels, *argument);
    }
    if (facts->labels.count == earlier && call->arguments.count)
        push(&facts->labels, call->arguments.items[0]);
}

static bool follow(const struct context *context, const struct invocation *call,
                   struct facts *facts);

static bool follow_definition(const struct context *context, const struct invocation *call,
                              struct facts *facts)
{
    const char *name = call->callee.name;
    const struct primitive *primitive = primitive_for(context, name);
    if (primitive)
        return take_primitive(primitive, call, facts), true;
    for (struct defined *one = definitions_of(context->library, name); one; one = one->next)
        if (one->kind == ALIAS && summary_of(context, one)->effects) {
            phrases types = split_at(call->callee.arguments, ",", true);
            struct phrase type =
                phrase_of(substitute(one, one->body, one->template_parameters, types, types));
            struct invocation meant = *call;
            meant.callee = read_qualified(type.first, type.end);
            facts->depth++;
            bool found = follow(context, &meant, facts);
            facts->depth--;
            if (found)
                return true;
        }
    if (enter_class(context, call, facts))
        return true;
    const struct defined *function =
        call->variable ? NULL : function_for(context, name, call->arguments.count);
    if (function)
        enter(context, function, function->template_parameters, call, facts);
    return function;
}

/* False if it has nothing to do with ranges. */
static bool follow(const struct context *context, const struct invocation *call,
                   struct facts *facts)
{
    if ((!call->is_called && !call->variable) || facts->depth > MOST_NESTED)
        return false;
    if (!is_named_opener(context, call->callee.name))
        return follow_definition(context, call, facts);
    const char *work = facts->other_work;
    if (!follow_definition(context, call, facts))
        assume(context, call, facts);
    facts->other_work = work;
    return true;
}

/* Null for a call that only prepares the range. */
static const char *work_of_call(const struct context *context, const struct invocation *call)
{
    static const char harmless[] =
        " if for while switch return sizeof constexpr decltype static_cast reinterpret_cast void "
        "snprintf sprintf vsnprintf vsprintf va_start va_end strlen memset string string_view "
        "to_string move forward vector pair unique_lock lock_guard noexcept do else try "
        "__attribute__ ";
    const char *name = call->callee.name, *last = last_part(name);
    if (is_listed(harmless, last, strlen(last)) || holds_any(name, "colo domain") ||
        starts_with(name, "nvtx"))
        return NULL;
    for (struct defined *one = definitions_of(context->library, name); one; one = one->next)
        if (one->kind == FUNCTION && holds_any(last, "nvtx event level enabled"))
            return summary_of(context, one)->other_work;
    return format("%s %s", call->variable ? "makes a" : "calls", name);
}

static struct phrase member_called(const struct context *context, const char *name)
{
    strings parts = split(context->function, ":");
    struct defined *one =
        parts.count > 1 ? definitions_of(context->library, parts.items[parts.count - 2]) : NULL;
    for (; one; one = one->next) {
        struct phrase declaration =
            one->kind == CLASS ? declaration_of(one->body, name) : (struct phrase){0};
        if (declaration.first)
            return declaration;
    }
    return (struct phrase){0};
}

/* One that is the object's alone. */
static bool is_member(const struct context *context, const char *name)
{
    struct phrase declaration = member_called(context, name);
    return declaration.first && !find_token(declaration, "static") &&
           !find_token(declaration, "&") && !find_token(declaration, "*");
}

/* A member's initializer is a call of its type. */
static bool follow_member(const struct context *context, struct invocation call,
                          struct facts *facts)
{
    struct phrase type =
        call.variable ? (struct phrase){0} : member_called(context, call.callee.name);
    while (!is_empty(type) && is_among(type.first, " public protected private : const "))
        type.first++;
    call.callee = read_qualified(type.first, type.end);
    call.variable = call.callee.end;
    return call.is_called && type.first && follow(context, &call, facts);
}

static const char *work_of_type(const struct context *context, const char *name, unsigned depth);

/* What a member's declaration does when an object is made or destroyed. */
static const char *work_of_member(const struct context *context, struct phrase member,
                                  unsigned depth)
{
    while (is_among(member.first, " const mutable volatile struct [ "))
        member.first = after_group(member.first, member.end);
    struct qualified type = read_qualified(member.first, member.end);
    struct phrase declarator = until(type.end, member.end, " = { ( ");
    if (is_among(member.first, " using typedef friend static template enum class ") ||
        is_empty(declarator) || is(declarator.end, "(") || find_token(declarator, "operator"))
        return NULL;
    struct facts facts = {.depth = depth, .in_macro = true};
    walk(context, (struct phrase){declarator.end, member.end}, &facts);
    if (facts.effects)
        note_work(&facts, "opens a second range");
    if (!find_token(declarator, "*") && !find_token(declarator, "&"))
        note_work(&facts, work_of_type(context, type.name, depth));
    return facts.other_work;
}

/* Of its bases and members. */
static const char *work_of_parts(const struct context *context, const struct defined *class,
                                 unsigned depth)
{
    const char *work = NULL;
    const struct token *head = class->body.first - 1;
    while (!is_among(head, " class struct "))
        head--;
    phrases bases = split_at(
        (struct phrase){until(head, class->body.first, " : { ").end + 1, class->body.first - 1},
        ",", true);
    each (base, bases) {
        while (is_among(base->first, " public protected private virtual "))
            base->first++;
        work =
            work ? work : work_of_type(context, read_qualified(base->first, base->end).name, depth);
    }
    for (const struct token *at = class->body.first; at < class->body.end && !work;) {
        struct phrase member = until(at, class->body.end, " ; { : ");
        struct phrase declarator = until(at, member.end, " = ( operator ");
        if (is(declarator.end, "=") && !is(at, "template"))
            member = until(at, class->body.end, " ; ");
        else if (is(member.end, "{"))
            member.end = after_group(member.end, class->body.end);
        if (is_identifier(at) || is(at, "[") || is(at, "::"))
            work = work_of_member(context, member, depth);
        at = member.end > at ? member.end : at + 1;
    }
    return work;
}

static bool is_defined(const struct context *context, const char *function)
{
    const struct defined *one = definitions_of(context->library, function);
    while (one && one->kind != FUNCTION)
        one = one->next;
    return one;
}

/* What it does to make and destroy one, besides opening and closing a range. */
static const char *work_of_type(const struct context *context, const char *name, unsigned depth)
{
    static const char plain[] = " auto bool char short int long signed unsigned float double void "
                                "va_list string wstring string_view vector ";
    const char *last = last_part(name), *unknown = format("makes a %s", name);
    if (is_listed(plain, last, strlen(last)) || primitive_for(context, name) ||
        is_named_opener(context, name))
        return NULL;
    if (depth > MOST_NESTED)
        return unknown;
    const struct defined *class = class_called(context, name);
    for (struct defined *one = definitions_of(context->library, name); one; one = one->next)
        if (one->kind == ALIAS && !class)
            return work_of_type(context, read_qualified(one->body.first, one->body.end).name,
                                depth + 1);
    if (!class)
        return !holds_any(last, "lock guard") &&
                       (ends_with(last, "_t") || holds_any(name, "nvtx colo domain level"))
                   ? NULL
                   : unknown;
    each_token (at, class->body) { /* its constructors and destructor */
        const char *own = format("%s%s", is(at - 1, "~") ? "~" : "", last);
        if (!is(at, last) || !is(at + 1, "(") || is(after_group(at + 1, class->body.end), "="))
            continue;
        if (!is_defined(context, own))
            return unknown;
        for (struct defined *one = definitions_of(context->library, own); one; one = one->next)
            if (one->kind == FUNCTION && summary_of(context, one)->other_work)
                return unknown;
    }
    return work_of_parts(context, class, depth + 1) ? unknown : NULL;
}

static const char *work_on_variable(const struct context *context, struct phrase code,
                                    const struct token *at, bool in_macro)
{
    struct qualified variable = read_qualified(at, code.end);
    const struct token *after = variable.end;
    bool is_changed = at > code.first && is_among(at - 1, " ++ -- ");
    while (after + 1 < code.end && is_among(after, " . -> [ ")) {
        is_changed |= is(after + 2, "(") && !is_among(after + 1, " c_str data size empty length ");
        after = is(after, "[") ? after_group(after, code.end) : after + 2;
    }
    is_changed |= after < code.end && is_among(after, " = ++ -- += -= *= /= |= &= ^= %= << ");
    if (!is_changed || holds_any(last_part(variable.name), "nvtx colo domain") ||
        declaration_of((struct phrase){code.first, variable.end}, variable.name).first ||
        (!in_macro && is_member(context, variable.name)))
        return NULL;
    return format("changes %s", variable.name);
}

static void read_attribute(struct phrase code, const struct token *at, struct facts *facts)
{
    struct phrase value = until(at + 2, code.end, " ; , ");
    if (is_among(at, " ascii unicode "))
        push(&facts->labels, value);
    else if (is(at, "color"))
        facts->color = value;
    else if (is_among(at, " category payloadType ") && !is(value.first, "0"))
        facts->attribute = is(at, "category") ? "category" : "payload";
}

static void read_printf(const struct invocation *call, struct facts *facts)
{
    const char *name = last_part(call->callee.name);
    size_t index = ends_with(name, "snprintf") ? 2 : 1;
    if (!is_listed(" snprintf sprintf vsnprintf vsprintf ", name, strlen(name)) ||
        call->arguments.count <= index)
        return;
    facts->format = call->arguments.items[index];
    facts->formatted = (phrases){0};
    while (++index < call->arguments.count)
        if (!is_empty(call->arguments.items[index]))
            push(&facts->formatted, call->arguments.items[index]);
}

/* Of a name that has nothing to do with ranges. */
static const char *work_at(const struct context *context, struct phrase code,
                           const struct token *at, const struct invocation *call,
                           const struct facts *facts)
{
    const char *name = call->callee.name;
    const struct token *next = call->callee.end;
    if (is_among(at, " throw new delete ") ||
        (facts->in_macro && is_among(at, " return co_return break continue goto for ")))
        return format("has a '%s'", at->text);
    if (is_among(at, " return else const constexpr static thread_local struct enum using do "))
        return NULL;
    if (call->variable && holds_any(name, "lock")) /* a function's own is released in it */
        return facts->in_macro ? format("makes a %s", name) : work_of_call(context, call);
    if (call->variable && call->is_called)
        return work_of_call(context, call);
    if (call->variable || (next + 1 < code.end && is_identifier(next) && is(next + 1, "=")))
        return work_of_type(context, name, facts->depth);
    if (!call->is_called)
        return work_on_variable(context, code, at, facts->in_macro);
    bool initializes = !facts->in_macro && is(code.first, ":") && is_among(at - 1, " : , ");
    return initializes && is_member(context, name) ? NULL : work_of_call(context, call);
}

/* Whether no run passes both. */
static bool are_alternatives(const struct token *first, const struct token *second)
{
    struct phrase between = {first, second};
    return find_token(between, "else") || find_token(between, "return") ||
           find_token(between, "case") ||
           (first->branch && second->branch && first->branch != second->branch &&
            first->branch->has_others && second->branch->has_others);
}

static void walk(const struct context *context, struct phrase code, struct facts *facts)
{
    facts->depth++;
    code = phrase_of(expand(context, code, facts));
    const struct token *declared = NULL, *opener = NULL, *closer = NULL;
    each_token (at, code) {
        if (at > code.first && is_among(at - 1, " . -> ") && is(at + 1, "="))
            read_attribute(code, at, facts);
        if (!starts_name(code, at) || at->is_given || at == declared)
            continue;
        struct invocation call = read_call(at, code.end);
        bool is_keyword = is_among(at, " return else const static ");
        declared = call.variable && !is_keyword ? call.variable : declared;
        read_printf(&call, facts);
        unsigned earlier = facts->effects;
        facts->effects = 0;
        if (!(at > code.first && is_among(at - 1, " : , ") &&
              follow_member(context, call, facts)) &&
            !follow(context, &call, facts) && !facts->other_work)
            note_work(facts, work_at(context, code, at, &call, facts));
        bool closes = facts->effects & (POPS | ENDS);
        const struct token **last = closes ? &closer : &opener;
        if (facts->effects & ~MARKS) {
            if (*last && !are_alternatives(*last, at))
                note_work(facts, closes ? "ends a second range" : "opens a second range");
            *last = at;
        }
        facts->effects |= earlier;
    }
    if (facts->effects & MARKS && facts->effects != MARKS)
        note_work(facts, "makes a mark");
    facts->depth--;
}

static const char *literal_in(struct phrase code)
{
    return code.end - code.first == 1 && is_string(code.first)
               ? copy_bytes(code.first->text + 1, strlen(code.first->text) - 2)
               : NULL;
}

/* The `name` of a class in it, as NVTX3 has it, or what a handle in it was created with. */
static const char *domain_in(const struct library *library, struct phrase code, unsigned depth)
{
    const char *found = NULL;
    each_token (at, code) {
        if (is(at, "nvtxDomainCreateA") && is(at + 1, "(")) {
            struct phrase name = inside(at + 1, code.end);
            found = literal_in(literal_in(name) ? name : value_of(library, name));
        }
        for (const struct defined *one = is_identifier(at) ? definitions_of(library, at->text)
                                                           : NULL;
             one && !found; one = one->next) {
            const struct token *name =
                one->kind == CLASS && !is(at + 1, "::") ? find_token(one->body, "name") : NULL;
            if (name && name + 2 < one->body.end && is_string(name + 2))
                found = literal_in((struct phrase){name + 2, name + 3});
            else if (one->kind != CLASS && depth)
                found = domain_in(library, one->body, depth - 1);
        }
        if (found)
            return found;
    }
    each (file, library->files) /* a handle that some function sets */
        for (const struct token *at = (*file)->tokens.items;
             depth > 1 && code.end - code.first == 1 && at && at->text; at++)
            if (is(at, code.first->text) && is(at + 1, "="))
                found = found ? found
                              : domain_in(library,
                                          until(at + 2, phrase_of((*file)->tokens).end, " ; "), 0);
    return found;
}

/* -1 unless it is constant. */
static int64_t color_in(const struct library *library, struct phrase code, unsigned depth)
{
    if (is_empty(code) || !depth)
        return -1;
    phrases parts = split_at(code, "|", true);
    struct qualified type = read_qualified(code.first, code.end);
    unsigned shift = 0;
    if (parts.count == 1 && type.end < code.end && is_among(type.end, " ( { ") &&
        (!*type.name || holds_any(type.name, "nvtx3:: _cast uint"))) {
        parts = split_at(inside(type.end, code.end), ",", true);
        shift = 8;
    } else if (parts.count == 1) {
        if (is_identifier(code.first))
            return color_in(library, value_of(library, code), depth - 1);
        return code.end - code.first == 1
                   ? (int64_t)(strtoull(code.first->text, NULL, 0) & UINT32_MAX)
                   : -1;
    }
    int64_t color = 0;
    each (part, parts) {
        int64_t value = color_in(library, *part, depth - 1);
        if (value < 0)
            return -1;
        color = (color << shift | value) & UINT32_MAX;
    }
    return color;
}

static bool has_part_of(struct phrase whole, struct phrase argument)
{
    each_token (at, whole)
        if (at->is_given && at->start == argument.first->start)
            return true;
    return false;
}

/* The caller's text if there is any, or else the function's name, or else a constant. */
static struct name choose_name(const struct naming *naming, const struct facts *facts)
{
    if (facts->format.first)
        return read_name(naming, facts->format, &facts->formatted);
    struct name best = {.start = "", .text = ""};
    int highest = 0;
    each (label, facts->labels) {
        struct name name = read_name(naming, *label, NULL);
        int rank = !*name.text ? 0 : name.is_given ? 3 : name.is_function ? 2 : !name.values.count;
        if (rank > highest)
            best = name, highest = rank;
    }
    return best;
}

static void read_settings(const struct library *library, const struct facts *facts, phrases given,
                          struct opening *opening)
{
    struct settings *settings = &opening->settings;
    int64_t color = color_in(library, facts->color, MOST_NESTED);
    settings->color = color < 0 ? 0 : (uint32_t)color | 0xFF000000;
    each (argument, facts->arguments)
        if (!settings->level && !is_empty(*argument))
            settings->level = level_in(*argument);
    settings->domain = domain_in(library, facts->domain, 2);
    each (argument, given) {
        bool is_kept = is_empty(*argument) || level_in(*argument) ||
                       has_part_of(facts->format, *argument) ||
                       has_part_of(facts->domain, *argument) ||
                       (color >= 0 && has_part_of(facts->color, *argument));
        each (label, facts->labels)
            is_kept |= has_part_of(*label, *argument);
        each (value, facts->formatted)
            is_kept |= has_part_of(*value, *argument);
        if (!is_kept)
            opening->fault =
                format("an annotation has no place for its argument '%s'", spell(*argument));
    }
    if (opening->name.fault)
        opening->fault = opening->name.fault;
    if (facts->attribute)
        opening->fault = format("it has a %s; write the annotation by hand", facts->attribute);
    if (!settings->domain && !is_empty(facts->domain) &&
        !is_among(facts->domain.end - 1, " NULL nullptr 0 global "))
        opening->fault =
            format("nvgen cannot tell the name of its domain, '%s'", spell(facts->domain));
    if (!*opening->name.text)
        opening->fault = "its name is set elsewhere";
}

struct opening read_opening(const struct naming *naming, const struct token *end)
{
    const struct context *context = naming->context;
    const struct token *at = naming->before.end;
    const struct defined *macro = macro_for(context, at);
    const char *written = read_qualified(at, end).name;
    bool is_named = is_named_opener(context, written);
    if (!macro && !is_named && !primitive_for(context, written) &&
        !definitions_of(context->library, written))
        return (struct opening){0};
    struct invocation call = read_call(at, end);
    if (macro && !macro->takes_arguments)
        call = (struct invocation){.callee = call.callee, .end = at + 1};
    tokens use = {0};
    each_token (token, ((struct phrase){at, call.end})) {
        push(&use, *token);
        use.items[use.count - 1].is_given = token >= call.callee.end && token != call.variable;
    }
    if (call.variable && !call.is_called)
        push(&use, *call.end);
    struct invocation marked = read_call(use.items, phrase_of(use).end);
    struct facts facts = {.in_macro = macro};
    if (macro) {
        tokens statement = {0};
        each (token, use)
            push(&statement, *token);
        push(&statement, {.text = ";"});
        walk(context, phrase_of(statement), &facts);
    } else {
        follow(context, &marked, &facts);
    }
    if (!facts.effects && is_named && (call.is_called || call.variable))
        facts = (struct facts){0}, assume(context, &marked, &facts);
    if (!facts.effects)
        return (struct opening){0};
    struct opening opening = {.effects = facts.effects,
                              .opener = written,
                              .is_macro = looks_like_macro(at) && !call.variable,
                              .variable = call.variable,
                              .end = call.end,
                              .name = choose_name(naming, &facts),
                              .other_work = is_named ? NULL : facts.other_work};
    opening.is_elsewhere = !opening.is_macro && !(facts.effects & HOLDS) && !is_named &&
                           !opening.name.is_given && !primitive_for(context, written) &&
                           (*opening.name.text || !(facts.effects & POPS));
    read_settings(context->library, &facts, marked.arguments, &opening);
    return opening;
}

bool is_opener(const struct context *function)
{
    for (struct defined *one = definitions_of(function->library, function->function); one;
         one = one->next)
        if (one->kind == FUNCTION && equal(one->name, function->function) &&
            summary_of(function, one)->effects)
            return true;
    return false;
}
