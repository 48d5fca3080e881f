/* Puts together what all parses found at one place in a body.
 *
 * A statement opens a range if it does so in any parse, and does other work if it does so in any.
 * Where no parse found a range, a name that --range gives, or a lead, is read as the manual says:
 * its first text argument is the label. Only --range lets such a statement be removed. */
#include "migrate/openers.h"

#include "migrate/leads.h"

static bool is_named(const struct context *context, const char *name)
{
    struct library *library = context->library;
    each (opener, library->openers)
        if (*name && ends_with(*opener, last_part(name)) &&
            (ends_with(format("::%s", name), format("::%s", *opener)) ||
             ends_with(*opener, format("::%s", name))))
            return map_add(&library->used_openers, *opener), true;
    return false;
}

/* The manual lists the last words that make a constant a level. */
static enum level level_named(const char *name)
{
    static const char *const words[] = {" user ", " api ", " internal detail debug ",
                                        " all verbose trace "};
    strings parts = split(name, ":_");
    for (size_t i = 0; parts.count > 1 && i < COUNT(words); i++)
        if (strcasestr(words[i], format(" %s ", parts.items[parts.count - 1])))
            return (enum level)(LEVEL_USER + i);
    return LEVEL_UNSET;
}

/* A parameter or a local variable is no constant, and so no level. */
static enum level level_in(const struct naming *naming, struct phrase argument)
{
    struct qualified name = read_qualified(argument.first, argument.end);
    struct phrase head = {naming->before.first, naming->before.first};
    while (head.first > naming->context->code->tokens.items && !is_among(head.first - 1, " ; { } "))
        head.first--;
    return name.end == argument.end && !find_token(head, name.name) &&
                   !declaration_of(naming->before, name.name).first
               ? level_named(name.name)
               : LEVEL_UNSET;
}

static size_t count_conversions(const char *pattern)
{
    size_t count = 0;
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        count += at[1] != '%';
    return count;
}

static struct extent extent_of(struct phrase code)
{
    return (struct extent){code.first->start, code.end[-1].end};
}

static pieces pieces_of(struct phrase code)
{
    pieces list = {0};
    push(&list, {PIECE_CODE, .code = extent_of(code)});
    return list;
}

static struct event assume_event(const struct naming *naming, phrases arguments)
{
    struct event event = {.is_given = true};
    const struct phrase *label = NULL;
    each (argument, arguments)
        each_token (at, *argument)
            if (!label &&
                (is_string(at) || is_among(at, " __func__ __FUNCTION__ __PRETTY_FUNCTION__ ")))
                label = argument;
    each (argument, arguments)
        if (!label && !is_empty(*argument) && !level_in(naming, *argument))
            label = argument;
    each (argument, arguments) {
        if (is_empty(*argument))
            continue;
        if (has_assignment(*argument))
            event.changing = extent_of(*argument);
        if (argument == label) {
            event.name = pieces_of(*argument);
            event.is_format = is_string(label->first) && strchr(spell(*label), '%');
        } else if (event.is_format && (event.formatted.count < count_conversions(spell(*label)) ||
                                       !level_in(naming, *argument))) {
            push(&event.formatted, pieces_of(*argument));
        } else {
            push(&event.unused, extent_of(*argument));
        }
    }
    if (!label)
        push(&event.name, {.kind = PIECE_FUNCTION});
    return event;
}

static void take_event(const struct naming *naming, const struct event *event, bool is_vouched,
                       struct opening *opening)
{
    const struct code *code = naming->context->code;
    struct settings *settings = &opening->settings;
    opening->name = read_name(naming, event);
    settings->color = event->color;
    settings->domain = event->domain;
    settings->category = event->category;
    opening->condition = event->condition;
    opening->payload = event->payload;
    each (argument, event->unused) {
        struct phrase unused = tokens_in(code, *argument);
        if (level_in(naming, unused))
            settings->level = level_in(naming, unused);
        else
            opening->fault =
                format("an annotation has no place for its argument '%s'", spell(unused));
    }
    each (name, event->enumerators)
        settings->level = settings->level ? settings->level : level_named(*name);
    if (event->has_unknown_domain && !is_vouched && !opening->other_work)
        opening->other_work = "has a domain whose name nvgen cannot tell, which --domain can give";
    if (event->has_unknown_category)
        opening->fault = "its category has no constant name; write category= by hand";
    if (event->payload.is_unknown)
        opening->fault = "its payload is no number that it is given; write args= by hand";
    if (event->condition.is_unknown)
        opening->fault = "it opens under a condition that nvgen cannot put in its own terms; write "
                         "when= by hand";
    if (event->changing.end)
        opening->fault =
            format("its name changes something, in '%s'", spell(tokens_in(code, event->changing)));
    if (!*opening->name.text)
        opening->fault = "its name is set elsewhere";
    if (opening->name.fault)
        opening->fault = opening->name.fault;
}

/* NAME, NAME(...), or the declaration NAME variable(...). */
struct use {
    const char *name, *variable;
    phrases arguments;
    const struct token *end;
    bool is_called;
};

static struct use read_use(const struct token *at, const struct token *end)
{
    struct qualified name = read_qualified(at, end);
    struct use use = {.name = name.name, .end = name.end};
    if (use.end + 1 < end && is_identifier(use.end) && is_among(use.end + 1, " ( { ; "))
        use.variable = use.end++->text;
    use.is_called = use.end < end && is_among(use.end, " ( { ");
    if (use.is_called) {
        use.arguments = split_at(inside(use.end, end), ",");
        use.end = after_group(use.end, end);
    }
    return use;
}

static bool is_one_range(unsigned effects)
{
    effects &= ~(unsigned)(MARKS | HOLDS_UNIQUE);
    return effects == PUSHES || effects == POPS || effects == HOLDS;
}

/* Of the parses that found a range here, the first that could read its name. */
static const struct statement *clearest(statements list)
{
    const struct statement *best = NULL;
    int highest = 0;
    each (at, list) {
        const struct event *event = (*at)->event;
        int rank =
            !event ? 0
                   : 1 + is_one_range((*at)->effects) + (event->name.count && !event->is_computed);
        if (rank > highest)
            best = *at, highest = rank;
    }
    return best;
}

/* Adds what any parse found in the statement's text. */
static void take_statements(const struct context *context, struct phrase code, bool is_vouched,
                            struct opening *opening)
{
    statements list = statements_in(context, extent_of(code));
    each (at, list) {
        const struct statement *statement = *at;
        opening->used = opening->used ? opening->used : statement->used;
        opening->in_opener |= statement->in_opener;
        opening->is_governed |=
            statement->is_governed && statement->extent.start == code.first->start;
        if (statement->is_superseded || is_vouched)
            continue;
        if (statement->extent.start == code.first->start)
            opening->effects |= statement->effects;
        opening->other_work = opening->other_work ? opening->other_work : statement->work;
    }
    each_token (at, code) /* no parse shows a pragma */
        if (!is_vouched && !opening->other_work && may_stand_for(context->library, at, "_Pragma"))
            opening->other_work = "has a pragma";
}

/* An opener's definitions may differ in their conditions, and then no one of those is right. */
static struct event unite_events(const struct context *context, const struct statement *found)
{
    struct event event = *found->event;
    statements list =
        statements_in(context, (struct extent){found->extent.start, found->extent.start + 1});
    each (other, list)
        if ((*other)->event && (*other)->is_superseded == found->is_superseded)
            event.condition.is_unknown |=
                !are_alike(found->event->condition, (*other)->event->condition);
    return event;
}

static struct opening read_found(const struct naming *naming, const struct statement *found,
                                 const struct token *end)
{
    const struct context *context = naming->context;
    struct phrase code = tokens_in(context->code, found->extent);
    code.end -= code.end - code.first > 1 && is(code.end - 1, ";");
    struct opening opening = {.effects = found->effects,
                              .opener = found->opener ? found->opener : code.first->text,
                              .is_macro = found->is_macro,
                              .is_embedded = found->is_embedded || code.end > end,
                              .declared = found->declared,
                              .end = code.end};
    bool is_vouched = is_named(context, opening.opener) ||
                      is_named(context, read_qualified(code.first, code.end).name);
    take_statements(context, code, is_vouched, &opening);
    struct event united = unite_events(context, found);
    take_event(naming, &united, is_vouched, &opening);
    opening.is_elsewhere = !opening.is_macro && !(opening.effects & HOLDS) && !is_vouched &&
                           !found->event->is_given &&
                           !primitive_named(NULL, last_part(opening.opener)) &&
                           (*opening.name.text || !(opening.effects & POPS));
    opening.is_elsewhere |=
        found->is_embedded && !found->event->is_given && !(opening.effects & POPS);
    /* The argument of a function that the library defines but no parse could follow. */
    if (is_vouched && found->event->is_computed && !opening.is_embedded) {
        struct event event = assume_event(naming, read_use(code.first, end).arguments);
        event.domain = found->event->domain;
        event.category = found->event->category;
        event.has_unknown_category = found->event->has_unknown_category;
        event.payload = united.payload;
        event.condition = united.condition;
        opening.fault = NULL;
        take_event(naming, &event, true, &opening);
    }
    return opening;
}

/* The statement of any parse that holds this token, or null. */
static const struct statement *statement_around(const struct naming *naming, bool with_effects)
{
    const struct token *at = naming->before.end, *start = at;
    while (start > naming->before.first && !is(start - 1, ";"))
        start--;
    statements list = statements_in(naming->context, (struct extent){start->start, at->end});
    each (one, list)
        if (at->start < (*one)->extent.end &&
            (with_effects ? (*one)->effects : (*one)->is_unresolved))
            return *one;
    return NULL;
}

static struct opening read_assumed(const struct naming *naming, const struct token *end)
{
    const struct context *context = naming->context;
    const struct token *at = naming->before.end;
    if (!is_identifier(at) || is_among(at - 1, " . -> ") ||
        (is(at - 1, "::") && (is_identifier(at - 2) || is(at - 2, ">"))))
        return (struct opening){0};
    const char *name = read_qualified(at, end).name;
    bool is_vouched = is_named(context, name), macro = is_macro(context->library, at);
    unsigned effects = effects_of_lead(context, name);
    if (!effects && !is_vouched)
        return (struct opening){0};
    struct use use = read_use(at, end);
    bool is_resolved = !macro && is_parsed(context->library, context->code, at->start) &&
                       !statement_around(naming, false) && !primitive_named("", name);
    /* A class holds a range only in a variable, so this calls a function of the same name. */
    bool is_namesake =
        effects & HOLDS && !use.variable && strstr(name, "::") && is_among(at - 1, " ; { } ");
    if ((!use.is_called && !use.variable && !macro) ||
        ((is_resolved || is_namesake) && !is_vouched))
        return (struct opening){0};
    const struct statement *outer = statement_around(naming, true);
    if (outer && (outer->extent.start < at->start || !is_vouched))
        return (struct opening){0};
    if (macro && !is(at + 1, "("))
        use = (struct use){.name = name, .end = at + 1};
    bool is_unknown = is_vouched && !is_one_range(effects);
    bool has_arguments = use.arguments.count && !is_empty(*use.arguments.items);
    /* A name of which a parse has left no trace is an empty macro, wherever that is defined. */
    if (is_unknown)
        effects = use.variable ? HOLDS
                               : effects_by_pairing(&context->library->pairings, name,
                                                    !macro && !is_resolved, has_arguments);
    struct opening opening = {.effects = effects,
                              .opener = name,
                              .is_macro = macro || (effects & HOLDS && !use.variable),
                              .may_pop = is_unknown && !has_arguments && !use.variable,
                              .end = use.end};
    if (use.variable)
        push(&opening.declared, use.variable);
    take_statements(context, (struct phrase){at, use.end}, is_vouched, &opening);
    if (!is_vouched &&
        (!opening.other_work || equal(opening.other_work, format("calls %s", last_part(name)))))
        opening.other_work = "has a definition that nvgen could not follow";
    opening.in_opener |= effects_of_lead(context, context->function) ||
                         effects_of_lead(context, last_part(context->function));
    struct event event = assume_event(naming, use.arguments);
    take_event(naming, &event, is_vouched, &opening);
    return opening;
}

struct opening read_opening(const struct naming *naming, const struct token *end)
{
    const struct token *at = naming->before.end;
    const struct statement *found =
        clearest(statements_in(naming->context, (struct extent){at->start, at->end}));
    if (found && (is_one_range(found->effects) || !found->is_macro ||
                  !is_named(naming->context, found->opener)))
        return read_found(naming, found, end);
    return read_assumed(naming, end);
}
