#include "emit/guards.h"

#include "emit/about.h"
#include "emit/expressions.h"
#include "emit/literals.h"
#include "emit/template.h"
#include "loader/table_format.h"

static const char *site_in(const struct guarded_file *file, const struct plan *plan,
                           const char *label, const struct settings *settings,
                           const struct expressions *expressions)
{
    return file->dialect ? file->dialect->site(label, settings, expressions)
                         : site_literal(plan, label, settings, expressions);
}

static const char *guarded(const struct guarded_file *file, const struct body *body,
                           const char *code)
{
    code = format("NVGEN_GUARDED%s(%s)", body->is_constexpr ? "_CONSTEXPR" : "", code);
    return file->dialect ? file->dialect->rename(file->dialect->library, code) : code;
}

static void declare_in(struct guarded_file *file, const struct body *body, struct block block,
                       const char *code, const char *variable)
{
    if (body->calls_setjmp)
        code = format("%s NVGEN_KEEP(%s)", code, variable);
    push(&file->edits,
         {block.start, format(block.end ? "{ %s " : " %s", guarded(file, body, code)), 0});
    if (block.end)
        push(&file->edits, {block.end, "}", 0});
}

/* By these the runtime knows that calls of the function need no range from outside its library. A
 * template's symbols are not known yet. */
static const char *marks_of(const struct function *function)
{
    buffer marks = {0};
    strings names = function->symbols.count ? (strings){0} : STRINGS(function->qualified_name);
    each (symbol, function->symbols)
        if (!symbol->guessed || symbol == function->symbols.items)
            push(&names, symbol->name);
    each (name, names)
        appendf(&marks, "\\%o%s%0*" PRIx32, *GUARD_MARK, &GUARD_MARK[1], GUARD_HASH_DIGITS,
                symbol_hash(*name));
    return format(" \"\\0%s\"", text_of(marks));
}

/* The runtime's guard for a body or a phase with expressions. `values` are for overlay/guard.in. */
static const char *evaluating(struct guarded_file *file, json_t *values, enum level level,
                              const char *literal)
{
    put_number(values, "level", level);
    put_bytes(values, "site", literal);
    file->has_expressions = true;
    return fill_line("overlay/guard", values);
}

/* Gives the code that it has put into the body. */
static const char *guard_body(struct guarded_file *file, const struct plan *plan,
                              const struct site *site)
{
    const struct body *body = site->function->body;
    const char *literal = site_in(file, plan, site->label, &site->settings, site->expressions);
    if (!site->function->is_local)
        literal = format("%s%s", literal, marks_of(site->function));
    const char *code = format("NVGEN_BODY(%d, %s)", site->settings.level, literal);
    if (site->expressions) {
        json_t *values = json_object();
        put_expressions(values, plan, site, site->expressions);
        code = evaluating(file, values, site->settings.level, literal);
    }
    declare_in(file, body, body->block, code,
               mentions(code, "NVGEN_BODY_WITH_SPANS") ? "nvgen_spans" : "nvgen_body");
    return code;
}

static const char *phase_code(struct guarded_file *file, const struct plan *plan,
                              const struct site *site, const struct phase *phase,
                              const char *variable)
{
    if (!phase->label)
        return format("NVGEN_PHASE_END(%s)", variable);
    const char *literal = site_in(file, plan, phase->label, &phase->settings, phase->expressions);
    if (!phase->expressions)
        return format("NVGEN_PHASE(%s, %d, %s)", variable, phase->settings.level, literal);
    json_t *values = json_object();
    put_bytes(values, "phases", variable);
    put_expressions(values, plan, site, phase->expressions);
    return evaluating(file, values, phase->settings.level, literal);
}

/* Gives the code of them all. */
static const char *guard_phases(struct guarded_file *file, const struct plan *plan,
                                const struct site *site)
{
    const struct body *body = site->function->body;
    struct map variables = {0};
    buffer all = {0};
    each (phase, site->phases) {
        void **variable = map_slot(&variables, format("%u", phase->step->block.start));
        if (!*variable) {
            *variable = format("nvgen_phase%zu", variables.count);
            declare_in(file, body, phase->step->block,
                       format("NVGEN_PHASES(%s)", (char *)*variable), *variable);
        }
        const char *code = phase_code(file, plan, site, phase, *variable);
        append(&all, code);
        push(&file->edits,
             {phase->step->annotation->offset, format("%s ", guarded(file, body, code)), 0});
    }
    return text_of(all);
}

static void name_parameters(struct guarded_file *file, const struct function *function,
                            const char *code)
{
    each (parameter, function->signature.parameters)
        if (parameter->unnamed_at && mentions(code, parameter->name))
            push(&file->edits, {parameter->unnamed_at,
                                format(" %s", guarded(file, function->body, parameter->name)), 0});
}

struct map emit_guards(const struct plan *plan, struct guard_dialect *dialect)
{
    struct map files = {0};
    each (site, plan->sites) {
        const struct body *body = site->function->body;
        if ((site->reason && !site->phases.count) || site->repeats)
            continue;
        struct guarded_file *file = map_value(&files, body->source->real_path, struct guarded_file);
        file->text = body->source->text;
        file->dialect = dialect;
        file->calls_setjmp |= body->calls_setjmp;
        file->has_constexpr |= body->is_constexpr;
        const char *code = site->reason ? "" : guard_body(file, plan, site);
        name_parameters(file, site->function,
                        format("%s %s", code, guard_phases(file, plan, site)));
    }
    return files;
}
