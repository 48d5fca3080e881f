/* An opener may choose among several names, by conditions that are not evaluated here. A printf's
 * result comes first, then the caller's text, then the function's name, then a constant. */
#include "parse/wording.h"

struct name {
    pieces pieces;
    bool is_given, is_written, is_computed, is_printed;
    struct extent changing;
};

static void add_value(struct trail *trail, struct name *name, struct term term, bool is_number)
{
    struct extent at = written_at(trail, term);
    cursors code = {0};
    push(&code, term.code);
    push(&name->pieces, {is_number ? PIECE_NUMBER : PIECE_CODE, .code = at});
    name->is_computed |= !at.end;
    if (at.end && summarize(trail->prover, code, at).writes)
        name->changing = at;
}

static void read_name(struct trail *trail, struct name *name, struct term term)
{
    struct invocation call = {.name = ""};
    size_t used = trail->used.count;
    term = resolve(trail, term);
    const char *text = term.code.kind == CXCursor_StringLiteral ? text_of_literal(term.code) : NULL;
    bool is_standard = read_invocation(term.code, &call) && call.callees.count &&
                       equal(space_of(*call.callees.items), "std");
    if (function_word(term.code) && !term.frame) {
        push(&name->pieces, {PIECE_FUNCTION, .text = function_word(term.code)});
        return;
    }
    name->is_given |= trail->used.count > used && !(text && !*text);
    name->is_written |= written_at(trail, term).end;
    if (text) {
        push(&name->pieces, {PIECE_TEXT, .text = text});
    } else if (is_buffer(trail, term)) {
        name->is_printed = true;
    } else if (is_standard && equal(call.name, "operator+") && name->pieces.count < MOST_FRAMES) {
        push(&name->pieces, {PIECE_TEXT, .text = ""});
        each (argument, call.arguments)
            read_name(trail, name, (struct term){*argument, term.frame});
    } else if (is_standard && equal(call.name, "to_string") && call.arguments.count == 1) {
        add_value(trail, name, as_written(trail, (struct term){*call.arguments.items, term.frame}),
                  true);
    } else {
        add_value(trail, name, term, false);
    }
}

static int rank_of(const struct name *name)
{
    bool has_text = false, has_function = false;
    each (piece, name->pieces) {
        has_text |= piece->kind != PIECE_TEXT || *piece->text;
        has_function |= piece->kind == PIECE_FUNCTION;
    }
    if (name->is_printed || !has_text)
        return name->is_printed ? 6 : 0;
    return name->is_computed ? 1 : name->is_written ? 5 : name->is_given ? 4 : has_function ? 3 : 2;
}

static struct name read_printed(struct trail *trail, terms printed, struct event *event)
{
    struct name name = {0};
    read_name(trail, &name, printed.items[0]);
    event->is_format = true;
    for (size_t i = 1; i < printed.count; i++) {
        struct name value = {0};
        struct term term = as_written(trail, printed.items[i]);
        if (written_at(trail, term).end)
            add_value(trail, &value, term, false);
        else
            read_name(trail, &value, term);
        push(&event->formatted, value.pieces);
        name.is_computed |= value.is_computed;
        name.changing = value.changing.end ? value.changing : name.changing;
    }
    return name;
}

void choose_name(struct trail *trail, const struct wording *wording, struct event *event)
{
    struct name best = {0};
    each (label, wording->labels) {
        struct name name = {0};
        read_name(trail, &name, *label);
        best = rank_of(&name) > rank_of(&best) ? name : best;
    }
    bool has_no_label = wording->is_assumed && !wording->labels.count;
    if (wording->printed.count && (best.is_printed || has_no_label)) {
        bool has_more = best.pieces.count;
        best = read_printed(trail, wording->printed, event);
        best.is_computed |= has_more;
    } else if (has_no_label) {
        push(&best.pieces, {.kind = PIECE_FUNCTION});
    }
    event->name = best.pieces;
    event->is_given = best.is_given;
    event->is_computed = best.is_computed;
    event->changing = best.changing;
}
