#include "migrate/operands.h"

const char *value_above(struct phrase before, struct phrase code)
{
    tokens out = {0};
    each_token (at, code) {
        bool is_own = is_identifier(at) && (at == code.first || !is_among(at - 1, " . -> :: "));
        struct phrase declaration = is_own ? declaration_of(before, at->text) : (struct phrase){0};
        if (!declaration.first) {
            push(&out, *at);
            continue;
        }
        if (!is(declaration.first, "using") || !is(declaration.first + 2, "="))
            return NULL;
        const char *type = value_above((struct phrase){before.first, declaration.first},
                                       (struct phrase){declaration.first + 3, declaration.end - 1});
        if (!type)
            return NULL;
        push(&out, {.text = type, .is_spaced = at->is_spaced});
    }
    return spell(phrase_of(out));
}

const char *formula_above(const struct code *file, struct phrase before, struct formula formula)
{
    buffer out = {0};
    each (piece, formula.pieces) {
        struct phrase code = tokens_in(file, piece->code);
        const char *text = piece->kind == PIECE_TEXT ? piece->text : value_above(before, code);
        if (!text)
            return NULL;
        appendf(&out, formula.pieces.count > 1 && code.end - code.first > 1 ? "(%s)" : "%s", text);
    }
    return text_of(out);
}

bool is_known_above(const struct code *file, struct phrase before, const struct opening *opening)
{
    each (value, opening->name.values)
        if (!value_above(before, value->code))
            return false;
    return formula_above(file, before, opening->condition) &&
           formula_above(file, before, opening->payload);
}
