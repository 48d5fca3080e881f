#include "emit/expressions.h"

#include "base/edits.h"

#include <inttypes.h>

void put_sort(json_t *values, enum value_sort sort)
{
    static const char *const types[] = {"INT32", "UINT32", "INT64",   "UINT64",
                                        "FLOAT", "DOUBLE", "ADDRESS", "TEXT"};
    put_bytes(values, "type", types[sort < VALUE_TEXT ? sort : VALUE_TEXT]);
    put_bytes(values, "sort",
              sort <= VALUE_UINT64   ? "INTEGER"
              : sort <= VALUE_DOUBLE ? "FLOATING"
                                     : "ADDRESS");
}

const char *bounded_code(const struct probe *probe, const char *copier)
{
    buffer code = {0};
    edits copies = {0};
    append(&code, probe->code);
    each (bound, probe->bounds) {
        push(&copies, {bound->start, format("%s((", copier), 0});
        push(&copies, {bound->end, format("), %s)", bound->length), 0});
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

void put_field(json_t *values, const struct plan *plan, const struct expression *field)
{
    put_bytes(values, "code", field_code(plan, &field->probe));
    put_flag(values, "shown", field->shown);
}

static bool calls(const struct expression *expression)
{
    return expression && (expression->probe.calls || calls(expression->count));
}

void put_calls(json_t *values, const struct expressions *expressions)
{
    bool any = calls(expressions->begin) || calls(expressions->when) || calls(expressions->bytes);
    each (field, expressions->fields)
        any |= calls(*field);
    each (end, expressions->ends)
        any |= calls(*end);
    put_flag(values, "calls", any);
}

static json_t *add_expression(json_t *list, const struct expression *expression)
{
    json_t *values = add_object(list);
    put_number(values, "number", json_array_size(list) - 1);
    put_bytes(values, "code", expression->probe.code);
    put_sort(values, expression->probe.sort);
    return values;
}

static void add_field(json_t *fields, const struct plan *plan, const struct expression *field)
{
    json_t *values = add_expression(fields, field), *enumerators = put_array(values, "enumerators");
    put_field(values, plan, field);
    put_text(values, "name", field->name);
    put_flag(values, "has_enumerators", field->probe.enumerators.count);
    each (enumerator, field->probe.enumerators) {
        json_t *entry = add_object(enumerators);
        put_text(entry, "name", enumerator->name);
        put_bytes(entry, "value", format("%" PRIu64, enumerator->value));
    }
}

static json_t *add_span(json_t *list, const struct plan *plan, const struct expression *span)
{
    json_t *values = add_expression(list, span);
    put_text(values, "span", format("%s::%s", plan->name, span->name));
    put_bytes(values, "count", span->count ? span->count->probe.code : NULL);
    put_flag(values, "all", span->all);
    put_flag(values, "single", !span->all && !span->count);
    put_flag(values, "may_be_null", span->probe.sort >= VALUE_ADDRESS);
    return values;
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

void put_expressions(json_t *values, const struct plan *plan, const struct site *site)
{
    const struct expressions *expressions = site->expressions;
    json_t *fields = put_array(values, "fields"), *ends = put_array(values, "ends");
    each (field, expressions->fields)
        add_field(fields, plan, *field);
    each (end, expressions->ends)
        add_span(ends, plan, *end);
    if (expressions->begin)
        put_bytes(add_span(put_array(values, "begins"), plan, expressions->begin), "bytes",
                  expressions->bytes ? expressions->bytes->probe.code : "0");
    put_flag(values, "has_fields", expressions->fields.count);
    put_number(values, "field_count", expressions->fields.count);
    put_flag(values, "has_spans", expressions->begin || expressions->ends.count);
    put_number(values, "end_count", expressions->ends.count);
    put_number(values, "is_memory", expressions->bytes != NULL);
    put_bytes(values, "when", expressions->when ? expressions->when->probe.code : NULL);
    put_flag(values, "each_when", expressions->uses_index);
    put_calls(values, expressions);
    put_replay(values, site);
}
