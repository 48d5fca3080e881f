#include "check/findings.h"

#include "base/json.h"
#include "base/map.h"

#include <stdio.h>
#include <stdlib.h>

enum { FINDINGS_FORMAT = 1 };

const char *const finding_kinds[] = {"annotation", "collision", "input",    "label", "coverage",
                                     "branch",     "binary",    "baseline", NULL};

static json_t *document, *findings;
static struct map seen;
static bool is_json, last_was_new;
static strings ignored_kinds;
static diagnostics ignored_errors;
static struct {
    const char *label, *suggestion;
} current;

static bool take(struct diagnostic diagnostic)
{
    struct place place = diagnostic.place;
    const char *message = diagnostic.text;
    if (diagnostic.severity == NOTE)
        return is_json || !last_was_new;
    const char *kind = diagnostic.kind ? diagnostic.kind : place.file ? "annotation" : "input";
    if (contains(ignored_kinds, kind)) {
        if (diagnostic.severity == ERROR && !diagnostic.kind)
            push(&ignored_errors, {ERROR, place, copy(message), false, NULL});
        last_was_new = false;
        return true;
    }
    last_was_new = map_add(&seen, format("%s:%u:%u:%s", place.file ? place.file : "", place.line,
                                         place.column, message));
    if (!last_was_new)
        return true;
    json_t *finding = add_object(findings);
    put_text(finding, "kind", kind);
    put_text(finding, "file", place.file);
    if (place.line) {
        put_number(finding, "line", place.line);
        put_number(finding, "column", place.column);
    }
    put_text(finding, "message", message);
    put_text(finding, "label", current.label);
    put_text(finding, "suggestion", current.suggestion);
    return is_json;
}

/* A check that could not be finished fails, so it must say why, whatever was to be ignored. */
static void report_at_exit(void)
{
    ignored_kinds.count = 0;
    report_diagnostics(ignored_errors);
    if (is_json)
        fputs(text_of(json_lines(document)), stdout);
}

void collect_findings(bool as_json, strings kinds_to_ignore)
{
    ignored_kinds = kinds_to_ignore;
    is_json = as_json;
    document = json_object();
    put_number(document, "format", FINDINGS_FORMAT);
    findings = put_array(document, "findings");
    watch_diagnostics(take);
    atexit(report_at_exit);
}

void add_finding(const char *kind, struct place place, const char *label, const char *suggestion,
                 const char *message)
{
    current = (__typeof__(current)){label, suggestion};
    diagnose_as(kind, ERROR, place, "%s", message);
    current = (__typeof__(current)){0};
}

size_t finish_findings(void)
{
    ignored_errors.count = 0;
    return json_array_size(findings);
}
