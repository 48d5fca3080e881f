/* Finds the ranges of each function, and pairs each push with its pops.
 *
 * The scan goes through a body's tokens, in all #if branches, and asks at each what the parses
 * found there. It keeps the blocks that it is in and the ranges that are open. A pop in the block
 * of its push ends the range. A pop in an inner block must come right before a jump that leaves the
 * range. After anything else, the scan cannot tell which pop ends which push, so all open ones
 * stay. */
#include "migrate/ranges.h"

#include "base/files.h"
#include "emit/mirror.h"
#include "migrate/leads.h"
#include "migrate/operands.h"

#include <stdlib.h>

struct nest {
    struct phrase block;
    bool is_lambda, is_loop, is_switch;
    size_t open; /* how many ranges were, at its start */
};

struct scanner {
    struct host *host;
    LIST(struct nest) nests;
    LIST(size_t) open;            /* the ranges that are, by their index */
    size_t popped_early;          /* how many of those, on the way to a return */
    const struct token *boundary; /* past the last opener */
    const struct token *popped;   /* past the last early pop */
};

static struct range *open_range(const struct scanner *scanner, size_t index)
{
    return &scanner->host->ranges.items[scanner->open.items[index]];
}

static void leave(struct range *range, const char *reason)
{
    range->reason = range->reason ? range->reason : reason;
}

static bool is_pushed(const struct range *range)
{
    return !(range->opening.effects & HOLDS);
}

/* After this nothing is known of which pop ends which push. */
static void lose_track(struct scanner *scanner, unsigned line)
{
    for (size_t i = 0; i < scanner->open.count; i++)
        if (is_pushed(open_range(scanner, i)))
            leave(
                open_range(scanner, i),
                format("at line %u, a push and its pop are not in one block; make them so", line));
}

/* What stands before the parentheses that end here. */
static const struct token *before_parentheses(const struct token *first, const struct token *close)
{
    for (int depth = 0; close > first; close--)
        if (!(depth += is(close, ")") - is(close, "(")))
            return close - 1;
    return first;
}

static struct nest read_nest(const struct scanner *scanner, const struct token *brace)
{
    struct phrase body = scanner->host->body;
    struct nest nest = {.block = {brace, after_group(brace, body.end)},
                        .open = scanner->open.count};
    const struct token *head =
        is(brace - 1, ")") ? before_parentheses(body.first, brace - 1) : brace - 1;
    bool is_macro_loop = head < brace - 1 && is_identifier(head) && is_among(head - 1, " ; { } ") &&
                         !is_among(head, " if catch ");
    nest.is_loop = is_among(head, " for while do ") || (is_macro_loop && !is(head, "switch"));
    nest.is_switch = is(head, "switch");
    nest.is_lambda = !nest.is_loop && brace != scanner->boundary &&
                     !is_among(head, " ; { } : else try if constexpr switch catch ");
    return nest;
}

bool is_plain_return(struct phrase statement)
{
    return !is_empty(statement) && is(statement.first, "return") && is(statement.end - 1, ";") &&
           statement.end - statement.first <= 3 + is(statement.first + 1, "-");
}

/* Null unless it stands by itself among a block's statements. */
static const struct token *statement_start(const struct scanner *scanner, const struct token *at,
                                           const struct opening *opening)
{
    const struct token *first = scanner->host->body.first;
    const struct token *head = is(at - 1, ")") ? before_parentheses(first, at - 1) : at - 1;
    bool follows_macro = is_macro(scanner->host->context.library, head) && at[-1].line < at->line &&
                         head > first &&
                         (is_among(head - 1, " ; { } ") || head == scanner->boundary);
    bool follows_label = at - first > 2 && is(at - 1, ":") && is_among(at - 3, " ; { } ") &&
                         opening->effects == POPS &&
                         find_token(until(opening->end, scanner->host->body.end, " "), "return");
    return !at->is_governed && !opening->is_embedded && !opening->is_governed &&
                   (is_among(at - 1, " ; { } ") || at == scanner->boundary || follows_macro ||
                    follows_label)
               ? at
               : NULL;
}

static bool has_label(struct phrase code, const struct token *name)
{
    each_token (at, code)
        if (is(at, name->text) && is(at + 1, ":"))
            return true;
    return false;
}

/* Whether only idle statements, such as a macro that is empty, lie after the last early pop. */
static bool follows_pop(const struct scanner *scanner, const struct token *at)
{
    struct phrase between = {scanner->popped, at};
    each_token (token, between)
        if (token->branch != at->branch)
            return false;
    return is_idle(&scanner->host->context, between);
}

static void read_pop(struct scanner *scanner, const struct range *pop)
{
    const struct nest *nest = &scanner->nests.items[scanner->nests.count - 1];
    bool is_own = scanner->open.count > nest->open;
    if (!is_own && scanner->popped_early == scanner->open.count)
        return;
    struct range *range =
        open_range(scanner, scanner->open.count - 1 - (is_own ? 0 : scanner->popped_early));
    if (!is_pushed(range) || pop->reason) {
        lose_track(scanner, pop->place.line);
        leave(range, format("the pop at line %u may end it", pop->place.line));
        return;
    }
    if (pop->opening.condition.is_unknown ||
        (pop->opening.condition.pieces.count &&
         !equal(
             formula_above(scanner->host->context.code, (struct phrase){0}, pop->opening.condition),
             formula_above(scanner->host->context.code, (struct phrase){0},
                           range->opening.condition))))
        leave(range, format("the pop at line %u has another condition", pop->place.line));
    if (pop->opening.other_work && range->opening.other_work &&
        !equal(range->opening.opener, pop->opening.opener))
        range->closer = pop->opening.opener;
    if (pop->opening.other_work && !range->opening.other_work)
        range->opening.other_work = pop->opening.other_work,
        range->opening.opener = pop->opening.opener;
    if (is_own) {
        range->pop = pop->statement;
        each (jump, range->gotos)
            if (!has_label((struct phrase){range->statement.end, range->pop.first},
                           jump->first + 1))
                leave(range, format("the goto at line %u leaves it open; pop it there",
                                    jump->first->line));
        scanner->open.count--;
    } else {
        if (scanner->popped_early && !follows_pop(scanner, pop->statement.first))
            lose_track(scanner, pop->place.line);
        push(&range->early_pops, pop->statement);
        scanner->popped = pop->statement.end;
        scanner->popped_early++;
    }
}

/* The parses know the uses of what a macro declares, but only in the branches that they saw. */
static bool is_used_in(const struct context *context, struct phrase code, const char *variable,
                       bool is_from_macro)
{
    each_token (at, code)
        if (may_stand_for(context->library, at, variable) &&
            !(is_from_macro && is_parsed(context->library, context->code, at->start)) &&
            (is(at - 1, "return") || !(is_identifier(at - 1) || is(at - 1, ">"))))
            return true;
    return false;
}

static void read_use(struct scanner *scanner, const struct token *at, struct opening opening)
{
    struct host *host = scanner->host;
    const struct token *start = statement_start(scanner, at, &opening);
    bool has_end = is(opening.end, ";");
    struct range range = {.opening = opening,
                          .place = {host->context.code->path, at->line, at->column},
                          .statement = {start ? start : at, opening.end + has_end},
                          .block = scanner->nests.items[scanner->nests.count - 1].block};
    each (name, opening.declared)
        if (is_used_in(&host->context, (struct phrase){opening.end, range.block.end}, *name,
                       opening.is_macro))
            opening.used = *name;
    unsigned effects = opening.effects & ~(MARKS | HOLDS_UNIQUE);
    if (effects & OPENS && effects & (effects - 1) && opening.other_work)
        effects = range.opening.effects = HOLDS; /* it stays for that work, which --range excuses */
    if (!opening.is_embedded)
        scanner->boundary = range.statement.end;
    if (!start || !(has_end || opening.is_macro) || opening.is_elsewhere)
        range.reason = "it is not a statement of its own in a block";
    if (effects == POPS && (opening.used || has_assignment(range.statement)))
        range.reason = "it declares or changes something";
    if (effects == POPS)
        read_pop(scanner, &range);
    if (effects == POPS || opening.effects == ENDS)
        return;
    bool is_in_push =
        scanner->open.count && is_pushed(open_range(scanner, scanner->open.count - 1));
    if (effects & STARTS)
        range.reason = "it is ended by its ID, which no block bounds; use a span, or NVGEN_START";
    else if (effects == (PUSHES | POPS) || (opening.may_pop && effects == HOLDS && is_in_push))
        range.reason =
            format("nvgen cannot tell whether %s opens or closes a range", opening.opener);
    else if (effects && effects != PUSHES && effects != HOLDS)
        range.reason = format("%s does not open just one range", opening.opener);
    else if (effects == HOLDS && !opening.is_macro && !opening.declared.count)
        range.reason = "its object has no name, and so it ends at once";
    else if (opening.used)
        range.reason = format("'%s' is used again", opening.used);
    if (effects == PUSHES && range.reason)
        lose_track(scanner, at->line);
    if (opening.is_elsewhere)
        return;
    if (effects == PUSHES || effects == HOLDS)
        push(&scanner->open, host->ranges.count);
    push(&host->ranges, range);
}

/* A jump out of a range must pop it first. */
static void read_jump(struct scanner *scanner, const struct token *at)
{
    struct host *host = scanner->host;
    const struct nest *nest = &scanner->nests.items[scanner->nests.count - 1];
    while (nest > scanner->nests.items && !nest->is_lambda &&
           !(nest->is_loop && is_among(at, " break continue ")) &&
           !(nest->is_switch && is(at, "break")))
        nest--;
    struct phrase statement = {at, until(at, host->body.end, " ; ").end + 1};
    bool pops_first = scanner->popped_early && follows_pop(scanner, at) && !is(at, "goto") &&
                      (!is(at, "return") || is_plain_return(statement));
    if (scanner->popped_early &&
        (!pops_first || scanner->popped_early > scanner->open.count - nest->open))
        lose_track(scanner, at->line);
    for (size_t i = nest->open; i + scanner->popped_early < scanner->open.count; i++) {
        struct range *range = open_range(scanner, i);
        if (is(at, "goto"))
            push(&range->gotos, {at, at + 2});
        else if (is_pushed(range) && !is(at, "throw"))
            leave(range,
                  format("the %s at line %u leaves it open; pop it there", at->text, at->line));
    }
    scanner->popped_early = 0;
}

static void close_nest(struct scanner *scanner, const struct token *brace)
{
    size_t open = scanner->nests.items[--scanner->nests.count].open;
    bool is_unbalanced = scanner->popped_early;
    for (size_t i = open; i < scanner->open.count; i++)
        is_unbalanced |= is_pushed(open_range(scanner, i));
    if (is_unbalanced)
        lose_track(scanner, brace->line);
    scanner->popped_early = 0;
    scanner->open.count = open;
}

static bool is_in_lambda(const struct scanner *scanner)
{
    each (nest, scanner->nests)
        if (nest->is_lambda)
            return true;
    return false;
}

static void scan_body(struct host *host)
{
    struct scanner scanner = {.host = host};
    push(&scanner.nests,
         {.block = {host->body.first, after_group(host->body.first, host->body.end)}});
    for (const struct token *at = host->body.first + 1;
         at < host->body.end && scanner.nests.count;) {
        struct opening opening = {0};
        if (is(at, "{"))
            push(&scanner.nests, read_nest(&scanner, at));
        else if (is(at, "}"))
            close_nest(&scanner, at);
        else if (is_among(at, " return break continue goto ") ||
                 (is(at, "throw") && scanner.popped_early))
            read_jump(&scanner, at);
        if (!is_among(at, " { } ; "))
            opening = read_opening(
                &(struct naming){&host->context, {host->body.first, at}, is_in_lambda(&scanner)},
                host->body.end);
        bool is_forwarded = opening.in_opener && !*opening.name.start && !(opening.effects & POPS);
        if (opening.effects && !is_forwarded)
            read_use(&scanner, at, opening);
        at = !opening.effects || opening.is_embedded ? at + 1
             : scanner.boundary > opening.end        ? scanner.boundary
                                                     : opening.end;
    }
    each (range, host->ranges)
        if (after_group(host->body.first, host->body.end) != host->body.end)
            leave(range, "its function has a try block for a body, or braces that differ between "
                         "#if branches");
}

static void add_host(hosts *list, struct host host, struct extent extent)
{
    host.body = tokens_in(host.context.code, extent);
    host.body.first = until(host.body.first, host.body.end, " { ").end;
    /* The extent of a constructor that no parse saw has its initializers' braces too. */
    for (const struct token *next;
         (next = after_group(host.body.first, host.body.end)) < host.body.end &&
         is_among(next, " , { ");)
        host.body.first = until(next, host.body.end, " { ").end;
    if (is_empty(host.body) || !is(host.body.first, "{"))
        return;
    scan_body(&host);
    if (host.ranges.count)
        push(list, host);
}

/* A macro that defines functions has their ranges at each of its uses. */
static void add_unexpanded(hosts *list, struct context context, const struct token *name)
{
    struct host host = {.context = context, .body = {name, name + 1}};
    for (size_t left = unexpanded_ranges(&context, name); left; left--)
        push(&host.ranges, {.opening = {.effects = HOLDS, .name.text = name->text},
                            .place = {context.code->path, name->line, name->column},
                            .reason = "it is in a macro that no parse expanded"});
    if (host.ranges.count)
        push(list, host);
}

typedef LIST(const struct site *) sites;

static void scan_file(hosts *list, struct library *library, const char *path, const sites *parsed)
{
    const struct code *code = code_of(library, path);
    struct map bodies = {0};
    for (size_t i = 0; parsed && i < parsed->count; i++) {
        const struct function *function = parsed->items[i]->function;
        if (map_add(&bodies, format("%u", function->body->end)))
            add_host(list,
                     (struct host){.site = parsed->items[i],
                                   .context = {library, code, function->qualified_name}},
                     (struct extent){function->body->offset, function->body->end});
    }
    each (item, code->sketch.functions)
        if (item->has_body && map_add(&bodies, format("%u", item->extent.end)))
            add_host(list, (struct host){.context = {library, code, item->name}}, item->extent);
    each (token, code->tokens)
        add_unexpanded(list, (struct context){library, code, ""}, token);
}

static void add_path(void *paths, const char *path)
{
    push((strings *)paths, path);
}

static int by_place(const void *a, const void *b)
{
    const struct host *first = a, *second = b;
    int order = strcmp(first->context.code->real_path, second->context.code->real_path);
    return order ? order
                 : (first->body.first > second->body.first) -
                       (first->body.first < second->body.first);
}

hosts find_ranges(const struct plan *plan, strings openers)
{
    struct map parsed = {0}, done = {0};
    each (site, plan->sites) {
        const struct body *body = site->function->body;
        void **slot = body ? map_slot(&parsed, body->source->real_path) : NULL;
        if (slot)
            push((sites *)(*slot = *slot ? *slot : NEW(sites)), site);
    }
    strings paths = {0};
    each (source, plan->unit->sources)
        if ((*source)->in_scope)
            push(&paths, (*source)->path);
    each (root, plan->request->roots)
        walk_root(*root, add_path, &paths);
    hosts list = {0};
    struct library *library = read_library(plan->unit, paths, openers);
    if (!library)
        return list;
    find_leads(library, plan->unit);
    each (path, paths) {
        const char *real = code_of(library, *path)->real_path;
        if (map_add(&done, real))
            scan_file(&list, library, *path, map_get(&parsed, real));
    }
    each (opener, openers)
        if (!map_get(&library->used_openers, *opener))
            warning("no function in scope uses --range '%s'", *opener);
    struct map *ranged = NEW(struct map);
    each (site, plan->sites)
        if (site->named || (site->function->body && site->function->body->steps.count))
            map_add(ranged, site->function->name);
    each (host, list) {
        host->plan = plan;
        host->ranged = ranged;
        map_add(ranged, last_part(host->context.function));
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, by_place);
    return list;
}
