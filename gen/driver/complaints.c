#include "driver/complaints.h"

#include "base/files.h"
#include "driver/flags.h"
#include "toolchain/nvcc.h"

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

/* It has errors, and neither declares a function nor includes a file in scope. */
static bool yields_nothing(const struct unit *unit, const struct source *input)
{
    bool has_error = false;
    each (complaint, unit->complaints)
        has_error |= complaint->severity == ERROR && complaint->place.file &&
                     equal(complaint->place.file, input->path);
    for (size_t i = 0; has_error && i < unit->functions.count; i++) {
        const struct function *function = unit->functions.items[i];
        if (equal(function->source->real_path, input->real_path) ||
            (function->body && equal(function->body->source->real_path, input->real_path)))
            return false;
    }
    each (inclusion, unit->inclusions)
        if (has_error && inclusion->from && inclusion->to->in_scope &&
            equal(inclusion->from->real_path, input->real_path))
            return false;
    return has_error;
}

bool can_go_on(const struct unit *unit, bool is_overlay)
{
    if (!unit->errors)
        return true;
    if (!is_overlay || unit->lacks_input || !unit->functions.count)
        return false;
    each (input, unit->inputs)
        if (yields_nothing(unit, *input))
            return false;
    return true;
}
