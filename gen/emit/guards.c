#include "emit/guards.h"

#include "emit/escape.h"
#include "emit/expressions.h"
#include "emit/template.h"
#include "plan/expressions.h"

#include <inttypes.h>

static void add_part(buffer *site, const char *text)
{
    buffer quoted = {0};
    escape_string(&quoted, as_utf8(text ? text : ""));
    /* A digit after the terminator would be taken for part of it. */
    bool splits = ends_with(text_of(*site), "\\0") && text && *text >= '0' && *text <= '7';
    appendf(site, "%s%.*s\\0", splits ? "\" \"" : "", (int)quoted.count - 2, quoted.items + 1);
}

static void add_fields(buffer *site, const struct expressions *expressions)
{
    each (field, expressions->fields) {
        buffer enumerators = {0};
        each (enumerator, (*field)->probe.enumerators)
            appendf(&enumerators, "%s=%" PRIu64 " ", enumerator->name, enumerator->value);
        add_part(site, (*field)->name);
        add_part(site, text_of(enumerators));
    }
}

/* As nvgen_guard.h lays it out. */
static const char *site_literal(const struct plan *plan, const char *label,
                                const struct settings *settings,
                                const struct expressions *expressions)
{
    enum { KEY_BYTES = 8, KEY_BITS = 6 };
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    buffer site = {0}, key = {0};
    appendf(&site, "%d%d%c", settings->level, settings->kind - KIND_SCOPED,
            expressions && expressions->bytes ? 'm' : '-');
    add_part(&site, settings->color ? format("%08" PRIX32, settings->color) : "");
    add_part(&site, label);
    add_part(&site, settings->domain);
    add_part(&site, settings->category);
    add_part(&site, expressions && expressions->begin
                        ? format("%s::%s", plan->name, expressions->begin->name)
                        : "");
    if (expressions)
        add_fields(&site, expressions);
    uint64_t hash = hash_bytes(site.items, site.count);
    for (hash ^= hash >> 32; key.count < KEY_BYTES; hash >>= KEY_BITS)
        push(&key, digits[hash % strlen(digits)]);
    return format("\"%s\" \"%s\"", text_of(key), text_of(site));
}

static json_t *put_value(json_t *list, const struct expression *expression, const char *place)
{
    const struct probe *probe = &expression->probe;
    json_t *values = add_object(list);
    put_bytes(values, "place", place);
    put_bytes(values, "code", probe->code);
    put_flag(values, "dependent", probe->sort == VALUE_DEPENDENT);
    put_flag(values, "optional", expression->optional);
    if (probe->sort != VALUE_DEPENDENT)
        put_sort(values, probe->sort);
    return values;
}

static bool reads_late(const struct expression *expression, const struct parameter *parameter)
{
    return expression && expression->probe.reads_memory && *parameter->name &&
           mentions(expression->probe.code, parameter->name);
}

/* What the body cannot change is read on entry, where the parameters are still the caller's. */
static void put_outcome(json_t *values, const struct site *site)
{
    const struct expressions *expressions = site->expressions;
    json_t *early = put_array(values, "early"), *late = put_array(values, "late");
    const struct expression *when = expressions->when;
    bool late_when = when && when->probe.reads_memory;
    if (expressions->begin)
        put_value(expressions->begin->probe.reads_memory ? late : early, expressions->begin,
                  "nvgen_outcome.nvgen_key");
    if (expressions->bytes)
        put_value(expressions->bytes->probe.reads_memory ? late : early, expressions->bytes,
                  "nvgen_outcome.nvgen_bytes");
    if (when && expressions->uses_index)
        put_bytes(values, late_when ? "late_each" : "early_each", when->probe.code);
    else if (when)
        put_bytes(values, late_when ? "late_when" : "early_when", when->probe.code);
    strings copies = {0};
    each (parameter, site->function->signature.parameters)
        if (parameter->is_scalar &&
            (reads_late(expressions->begin, parameter) ||
             reads_late(expressions->bytes, parameter) || reads_late(when, parameter)))
            push(&copies, parameter->name);
    put_byte_list(values, "copies", copies);
    put_flag(values, "later", late_when || json_array_size(late));
}

static void put_guard_expressions(json_t *values, const struct plan *plan,
                                  const struct expressions *expressions)
{
    json_t *fields = put_array(values, "fields"), *ends = put_array(values, "ends");
    each (field, expressions->fields) {
        const char *place = format("nvgen_values[%zu]", json_array_size(fields));
        json_t *item = put_value(fields, *field, place);
        put_field(item, plan, *field);
        put_flag(item, "named", !(*field)->optional);
    }
    each (at, expressions->ends) {
        const struct expression *end = *at;
        json_t *item = put_value(ends, end, "nvgen_key");
        put_text(item, "span", format("%s::%s", plan->name, end->name));
        put_bytes(item, "count", end->count ? end->count->probe.code : "1");
        if (end->count)
            put_bytes(item, "code", format("(%s)[nvgen_i]", end->probe.code));
    }
    put_calls(values, expressions);
    put_number(values, "field_count", expressions->fields.count);
    put_flag(values, "has_fields", expressions->fields.count);
    put_number(values, "has_ends", expressions->ends.count > 0);
    put_flag(values, "has_spans", expressions->begin || expressions->ends.count);
}

static const char *prefix_in(const struct guarded_file *file)
{
    return file->dialect ? file->dialect->prefix : "NVGEN";
}

static const char *site_in(const struct guarded_file *file, const struct plan *plan,
                           const char *label, const struct settings *settings,
                           const struct expressions *expressions)
{
    return file->dialect ? file->dialect->site(file->dialect, label, settings)
                         : site_literal(plan, label, settings, expressions);
}

static const char *guarded(const struct guarded_file *file, const struct body *body,
                           const char *code)
{
    return format("%s_GUARDED%s(%s)", prefix_in(file), body->is_constexpr ? "_CONSTEXPR" : "",
                  code);
}

static void declare_in(struct guarded_file *file, const struct body *body, struct block block,
                       const char *code, const char *variable)
{
    if (body->calls_setjmp)
        code = format("%s %s_KEEP(%s)", code, prefix_in(file), variable);
    push(&file->edits,
         {block.start, format(block.end ? "{ %s " : " %s", guarded(file, body, code)), 0});
    if (block.end)
        push(&file->edits, {block.end, "}", 0});
}

static void guard_body(struct guarded_file *file, const struct plan *plan, const struct site *site)
{
    const struct body *body = site->function->body;
    const char *literal = site_in(file, plan, site->label, &site->settings, site->expressions);
    const char *code = format("%s_BODY(%d, %s)", prefix_in(file), site->settings.level, literal);
    if (site->expressions && file->dialect) {
        code = file->dialect->showing(file->dialect, site, literal);
    } else if (site->expressions) {
        json_t *values = json_object();
        put_number(values, "level", site->settings.level);
        put_bytes(values, "site", literal);
        put_guard_expressions(values, plan, site->expressions);
        put_outcome(values, site);
        code = fill_line("overlay/guard", values);
        file->has_expressions = true;
    }
    each (parameter, site->function->signature.parameters)
        if (parameter->unnamed_at && mentions(code, parameter->name))
            push(&file->edits,
                 {parameter->unnamed_at, format(" %s", guarded(file, body, parameter->name)), 0});
    declare_in(file, body, body->block, code,
               mentions(code, "NVGEN_BODY_WITH_SPANS") ? "nvgen_spans" : "nvgen_body");
}

static void guard_phases(struct guarded_file *file, const struct plan *plan,
                         const struct site *site)
{
    const struct body *body = site->function->body;
    struct map variables = {0};
    each (phase, site->phases) {
        void **variable = map_slot(&variables, format("%u", phase->step->block.start));
        if (!*variable) {
            *variable = format("nvgen_phase%zu", variables.count);
            declare_in(file, body, phase->step->block,
                       format("%s_PHASES(%s)", prefix_in(file), (char *)*variable), *variable);
        }
        const char *code = phase->label
                               ? format("%s_PHASE(%s, %d, %s)", prefix_in(file), (char *)*variable,
                                        phase->settings.level,
                                        site_in(file, plan, phase->label, &phase->settings, NULL))
                               : format("%s_PHASE_END(%s)", prefix_in(file), (char *)*variable);
        push(&file->edits,
             {phase->step->annotation->offset, format("%s ", guarded(file, body, code)), 0});
    }
}

struct map emit_guards(const struct plan *plan, struct guard_dialect *dialect)
{
    struct map files = {0};
    each (site, plan->sites) {
        const struct body *body = site->function->body;
        if ((site->reason && !site->phases.count) || site->repeats)
            continue;
        void **slot = map_slot(&files, body->source->real_path);
        struct guarded_file *file = *slot = *slot ? *slot : NEW(struct guarded_file);
        file->text = body->source->text;
        file->dialect = dialect;
        file->calls_setjmp |= body->calls_setjmp;
        file->has_constexpr |= body->is_constexpr;
        if (!site->reason)
            guard_body(file, plan, site);
        guard_phases(file, plan, site);
    }
    return files;
}
