#include "driver/complaints.h"

#include "base/files.h"
#include "driver/flags.h"
#include "host/nvcc.h"

static const struct complaint *first_error(const struct unit *unit)
{
    each (complaint, unit->complaints)
        if (complaint->severity == ERROR)
            return complaint;
    return NULL;
}

/* Null unless the errors start in the toolkit's headers, and a newer libclang may read those. */
static const char *blame_old_clang(const struct unit *unit)
{
    const struct complaint *first = first_error(unit);
    const char *toolkit = cuda_directory("include");
    const char *real = first && first->place.file ? real_path(first->place.file) : NULL;
    return real && toolkit && is_under(real, real_path(toolkit)) &&
                   unit->errors > unit->missing_headers.count
               ? old_clang_advice()
               : NULL;
}

void report_complaints(const struct unit *unit, bool with_errors)
{
    const char *advice = with_errors ? blame_old_clang(unit) : NULL;
    if (advice)
        error("%s; the first error is %s", advice, error_text(first_error(unit)));
    each (complaint, unit->complaints)
        if (complaint->severity == WARNING || (with_errors && !advice))
            diagnose(complaint->severity, complaint->place, "%s", complaint->text);
}

void summarize_errors(const struct unit *unit)
{
    size_t lost = 0;
    each (function, unit->functions)
        lost +=
            (*function)->lost || ((*function)->body && is_parse_error((*function)->body->obstacle));
    const char *advice = blame_old_clang(unit);
    warning("went on after %s of clang's, which cost %s ('nvgen list' has each); %s%s",
            counted(unit->errors, "error"), lost ? counted(lost, "function") : "no function",
            advice ? advice : "the first is ",
            advice ? "" : printable(error_text(first_error(unit))));
}

static bool has_error(const struct unit *unit, const struct source *input)
{
    each (complaint, unit->complaints)
        if (complaint->severity == ERROR && complaint->place.file &&
            equal(complaint->place.file, input->path))
            return true;
    return false;
}

static bool includes_any(const struct unit *unit, const struct source *input, bool in_scope)
{
    each (inclusion, unit->inclusions)
        if (inclusion->from && inclusion->to->in_scope == in_scope &&
            equal(inclusion->from->real_path, input->real_path))
            return true;
    return false;
}

static bool yields_nothing(const struct unit *unit, const struct source *input)
{
    each (at, unit->functions)
        if (equal((*at)->source->real_path, input->real_path) ||
            ((*at)->body && equal((*at)->body->source->real_path, input->real_path)))
            return false;
    return !includes_any(unit, input, true);
}

bool can_go_on(const struct unit *unit, bool is_overlay)
{
    if (!unit->errors)
        return true;
    if (!is_overlay || unit->lacks_input || !unit->functions.count)
        return false;
    each (input, unit->inputs)
        if (has_error(unit, *input) && yields_nothing(unit, *input))
            return false;
    return true;
}

void advise_roots(const struct unit *unit)
{
    each (input, unit->inputs)
        if (includes_any(unit, *input, false) && yields_nothing(unit, *input))
            diagnose(NOTE, (struct place){.file = (*input)->path},
                     "it declares no function itself; if the headers that it includes do, name "
                     "their directory with --root, and the overlay can go on after errors");
}
