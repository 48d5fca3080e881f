#include "emit/expressions.h"

#include "base/edits.h"
#include "emit/literals.h"

/* `type` is the NVGEN_FIELD_*, and `sort` says how to make a word of such a value. */
static void put_sort(json_t *values, enum value_sort sort)
{
    static const char *const types[] = {"INT32", "UINT32", "INT64",   "UINT64",
                                        "FLOAT", "DOUBLE", "ADDRESS", "TEXT"};
    put_bytes(values, "type", types[sort < VALUE_TEXT ? sort : VALUE_TEXT]);
    put_bytes(values, "sort",
              sort <= VALUE_UINT64   ? "INTEGER"
              : sort <= VALUE_DOUBLE ? "FLOATING"
                                     : "ADDRESS");
}

/* A field's code, with a call of `copier` around each array that its text may come from. */
static const char *bounded_code(const struct probe *probe, const char *copier)
{
    buffer code = {0};
    edits copies = {0};
    append(&code, probe->code);
    each (bound, probe->bounds) {
        push(&copies, {bound->start, format("%s((", copier), 0});
        push(&copies, {bound->end, format("), NVGEN_LONG(%s))", bound->length), 0});
    }
    return probe->sort == VALUE_TEXT ? text_of(apply_edits(code, copies)) : probe->code;
}

/* Text is copied where it may lie in a temporary, which is gone before the range begins. */
static const char *field_code(const struct plan *plan, const struct probe *probe)
{
    const struct unit *unit = probe->function->body ? probe->function->body->unit : plan->unit;
    if (probe->sort == VALUE_TYPE)
        return format("nvgen_type_name< %s >()", probe->code);
    if (probe->sort == VALUE_STRING)
        return format("nvgen_string((%s))", probe->code);
    const char *copier = probe->function->body ? "nvgen_guard_text" : "nvgen_text";
    const char *code = bounded_code(probe, copier);
    if (probe->sort == VALUE_TEXT && probe->calls && unit->language != LANGUAGE_C &&
        !starts_with(probe->code, "nvgen_text("))
        return format("nvgen_text((%s), NVGEN_LONGEST_TEXT)", code);
    return code;
}

/* For expressions/value.in. Of an array, the value is the element nvgen_i. */
static json_t *add_value(json_t *list, const struct expression *expression, const char *place)
{
    const struct probe *probe = &expression->probe;
    json_t *values = add_object(list);
    put_bytes(values, "place", place);
    put_bytes(values, "code",
              expression->count ? format("(%s)[nvgen_i]", probe->code) : probe->code);
    put_flag(values, "dependent", probe->sort == VALUE_DEPENDENT);
    put_flag(values, "optional", expression->optional);
    if (probe->sort != VALUE_DEPENDENT)
        put_sort(values, probe->sort);
    return values;
}

static bool may_cancel(const struct expression *expression)
{
    return expression && (expression->probe.may_cancel || may_cancel(expression->count));
}

/* The condition, the fields, and the keys of the spans to end, are read before the function runs.
 */
static void put_before(json_t *values, const struct plan *plan,
                       const struct expressions *expressions)
{
    json_t *fields = put_array(values, "fields"), *ends = put_array(values, "ends");
    const struct expression *condition = expressions->condition;
    bool holds = may_cancel(condition);
    put_bytes(values, "condition", condition ? condition->probe.code : NULL);
    each (field, expressions->fields) {
        json_t *item =
            add_value(fields, *field, format("nvgen_values[%zu]", json_array_size(fields)));
        put_bytes(item, "code", field_code(plan, &(*field)->probe));
        put_flag(item, "shown", (*field)->shown);
        put_flag(item, "named", !(*field)->optional);
        holds |= may_cancel(*field);
    }
    each (end, expressions->ends) {
        json_t *item = add_value(ends, *end, "nvgen_key");
        put_text(item, "span", span_label(plan, *end));
        put_bytes(item, "span_key", span_key(plan, *end));
        put_bytes(item, "count", (*end)->count ? (*end)->count->probe.code : "1");
        put_flag(item, "all", (*end)->all);
        holds |= may_cancel(*end);
    }
    put_flag(values, "has_fields", expressions->fields.count);
    put_number(values, "field_count", expressions->fields.count);
    put_flag(values, "has_ends", expressions->ends.count);
    put_flag(values, "holds_before", holds);
}

/* A wrapper still has the caller's arguments after the call. A body may change its own, so a guard
 * evaluates on entry whatever reads no other memory. */
static bool is_late(const struct expression *expression)
{
    return expression && (!expression->probe.function->body || expression->probe.reads_memory);
}

/* when=, and the key and size of the span to begin. */
static void put_outcome(json_t *values, const struct expressions *expressions)
{
    const struct expression *begin = expressions->begin, *bytes = expressions->bytes,
                            *when = expressions->when;
    json_t *early = put_array(values, "early"), *late = put_array(values, "late");
    if (begin)
        add_value(is_late(begin) ? late : early, begin, "nvgen_call->nvgen_key");
    if (bytes)
        add_value(is_late(bytes) ? late : early, bytes, "nvgen_call->nvgen_bytes");
    put_bytes(values, "begin_count", begin && begin->count ? begin->count->probe.code : NULL);
    if (when && expressions->uses_index)
        put_bytes(values, is_late(when) ? "late_each" : "early_each", when->probe.code);
    else if (when)
        put_bytes(values, is_late(when) ? "late_when" : "early_when", when->probe.code);
    put_number(values, "unconditional", !when || (expressions->uses_index && !is_late(when)));
    put_flag(values, "has_early", json_array_size(early));
    put_flag(values, "has_late", json_array_size(late));
    put_flag(values, "later", is_late(when) || json_array_size(late));
    put_flag(values, "holds_after", may_cancel(begin) || may_cancel(bytes) || may_cancel(when));
}

static bool reads_late(const struct expression *expression, const struct parameter *parameter)
{
    return is_late(expression) && *parameter->name &&
           mentions(expression->probe.code, parameter->name);
}

/* The parameters that a guard keeps as the caller gave them. */
static void put_copies(json_t *values, const struct site *site,
                       const struct expressions *expressions)
{
    strings copies = {0};
    each (parameter, site->function->signature.parameters)
        if (parameter->is_scalar &&
            (reads_late(expressions->begin, parameter) ||
             reads_late(expressions->bytes, parameter) || reads_late(expressions->when, parameter)))
            push(&copies, parameter->name);
    put_byte_list(values, "copies", copies);
}

/* Only a class as the result can move the arguments, by taking the first register for its address.
 */
static void put_replay(json_t *values, const struct site *site)
{
    const struct signature *signature = &site->function->signature;
    strings declarations = {0};
    each (parameter, signature->parameters)
        push(&declarations, parameter->real_declaration);
    put_bytes(values, "replay_parameters", declarations.count ? join(declarations, ", ") : "void");
    put_bytes(values, "replay_result",
              signature->returns_record ? format("__typeof__(%s) ", signature->result_type)
                                        : "void ");
    put_byte_list(values, "namespaces", namespaces_of(site->function));
    put_flag(values, "replay_returns", !signature->returns_record && !signature->takes_record);
    put_number(values, "stack_words", signature->stack_words);
    if (signature->has_this)
        put_bytes(values, "self", signature->parameters.items[0].name);
    if (site->expressions->uses_result) {
        put_bytes(values, "result_type", signature->result_type);
        put_bytes(values, "result_place", signature->result_place);
        put_flag(values, "result_is_reference", signature->returns_reference);
    }
}

void put_expressions(json_t *values, const struct plan *plan, const struct site *site,
                     const struct expressions *expressions)
{
    put_before(values, plan, expressions);
    put_outcome(values, expressions);
    put_flag(values, "has_spans", expressions->begin || expressions->ends.count);
    if (expressions->begin) {
        put_text(values, "span", span_label(plan, expressions->begin));
        put_bytes(values, "span_key", span_key(plan, expressions->begin));
    }
    put_bytes(values, "step", site->function->body ? "nvgen_guard_" : "nvgen_");
    if (site->function->body) {
        put_copies(values, site, expressions);
    } else {
        put_bytes(values, "field_texts", fields_literal(expressions));
        put_number(values, "end_count", expressions->ends.count);
        put_number(values, "is_memory", expressions->bytes != NULL);
        put_number(values, "is_conditional", expressions->condition != NULL);
        put_replay(values, site);
    }
}
