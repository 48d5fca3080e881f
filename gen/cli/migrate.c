/* nvgen migrate. */
#include "base/files.h"
#include "cli/commands.h"
#include "cli/require.h"
#include "migrate/migration.h"
#include "migrate/patch.h"
#include "plan/expressions.h"

#include <stdio.h>

static hosts all_hosts;
static bool has_refused;

/* The range whose annotation has this place in the new text, or null. */
static struct range *range_annotated_at(struct place place)
{
    const char *real = place.file ? real_path(place.file) : NULL;
    each (host, all_hosts)
        each (range, host->ranges)
            if (real && is_migrated(range) && range->line <= place.line &&
                place.line <= range->last_line && equal(real, host->context.code->real_path))
                return range;
    return NULL;
}

static void refuse(struct place place, const char *message)
{
    struct range *range = range_annotated_at(place);
    if (range) {
        range->reason = format("an overlay would refuse it: %s", message);
        has_refused = true;
    }
}

static bool take_as_refusal(struct diagnostic diagnostic)
{
    if (diagnostic.severity != NOTE)
        refuse(diagnostic.place, diagnostic.text);
    return true;
}

/* show= takes only a const char * for text, and no other pointer. */
static void keep_text(const struct expression *field, size_t index)
{
    const struct probe *probe = &field->probe;
    struct range *range = field->shown ? range_annotated_at(probe->place) : NULL;
    if (!range || index >= range->opening.name.values.count)
        return;
    struct value *value = &range->opening.name.values.items[index];
    bool is_unknown = probe->sort == VALUE_DEPENDENT && value->form == AS_C_STRING;
    if (value->cast || value->form == AS_NUMBER || !(is_unknown || probe->sort == VALUE_ADDRESS))
        return;
    has_refused = true;
    if (is_unknown || starts_with(probe->type, "char *") || starts_with(probe->type, "char["))
        value->cast = "const char *";
    else
        range->reason = format("show= cannot give the text of a %s", probe->type);
}

static void keep_texts(const struct expressions *expressions)
{
    for (size_t i = 0; expressions && i < expressions->fields.count; i++)
        keep_text(expressions->fields.items[i], i);
}

/* Plans an overlay of the new text, and takes back each annotation that gets no guard there. */
static bool is_accepted(struct job_options options, rewrites list)
{
    each (file, list)
        push(&options.drafts, {file->code->real_path, apply_edits(file->code->text, file->edits)});
    has_refused = false;
    watch_diagnostics(take_as_refusal);
    const struct plan *plan = require_plans((option_sets){&options, 1, 1}).items[0].plan;
    watch_diagnostics(NULL);
    each (site, plan->sites) {
        each (annotation, site->function->annotations)
            if (site->reason && !site->function->twin)
                refuse((*annotation)->place, explain(site->reason));
        keep_texts(site->expressions);
        each (phase, site->phases)
            keep_texts(phase->expressions);
        if (site->function->body && !site->phases.count)
            each (step, site->function->body->steps)
                refuse(step->annotation->place, "a rule skips its function");
    }
    return !has_refused;
}

static const char *path_in_patch(const struct code *code)
{
    const char *here = real_path(".");
    if (!here || !is_under(code->real_path, here))
        fatal("a patch cannot name '%s' from here; run nvgen migrate in a directory above it",
              code->path);
    if (strlen(text_of(code->text)) != code->text.count)
        fatal("a patch cannot hold the NUL byte in '%s'; remove it", code->path);
    return code->real_path + strlen(here) + !equal(here, "/");
}

/* One line for each opener that was not proved to do nothing else. */
static void suggest_ranges(void)
{
    struct tally {
        const struct range *first;
        size_t uses;
    };
    LIST(struct tally) tallies = {0};
    each (host, all_hosts)
        each (range, host->ranges) {
            if (!range->is_unproven)
                continue;
            size_t i = 0;
            while (i < tallies.count &&
                   !equal(tallies.items[i].first->opening.opener, range->opening.opener))
                i++;
            if (i == tallies.count)
                push(&tallies, {range, 0});
            tallies.items[i].uses++;
        }
    each (tally, tallies)
        note("%s has %s left, because it also %s; to take %s, pass %s",
             tally->first->opening.opener, counted(tally->uses, "use"),
             tally->first->opening.other_work, tally->uses > 1 ? "them" : "it",
             options_for(tally->first));
}

static void report(const struct plan *plan, bool quiet)
{
    size_t found = 0, migrated = 0;
    struct map listed = {0};
    each (host, all_hosts)
        each (range, host->ranges) {
            const char *change = is_migrated(range)
                                     ? format("%s -> %s", printable(range->opening.name.text),
                                              printable(range->label))
                                     : NULL;
            found += range->opening.effects != MARKS;
            migrated += is_migrated(range);
            if (change && !quiet && map_add(&listed, change))
                fprintf(stderr, "label: %s\n", change);
        }
    each (host, all_hosts)
        each (range, host->ranges)
            if (range->reason && range->opening.effects != MARKS)
                warning_at(range->place, "left \"%s\": %s", printable(range->opening.name.text),
                           range->reason);
    suggest_ranges();
    if (!found)
        note("found no hand-written range; name the headers' directory with --root, or the macro, "
             "function or class that opens one with --range");
    else if (!quiet)
        fprintf(stderr, "nvgen: migrated %zu of %s; build with --mode overlay --name %s\n",
                migrated, counted(found, "range"), plan->name);
}

int command_migrate(const struct options *given)
{
    struct job_options options = given->job;
    options.only_labels = true;
    options.openers = given->ranges;
    const struct plan *plan = require_sound_plans((option_sets){&options, 1, 1}).items[0].plan;
    options.only_labels = false;
    options.name = plan->name;
    all_hosts = find_ranges(plan, given->ranges);
    rewrites list;
    do
        list = migrate_ranges(plan, all_hosts, given->keep_labels);
    while (list.count && !is_accepted(options, list));

    buffer patch = {0};
    each (file, list)
        append_diff(&patch, path_in_patch(file->code), file->code->text, file->edits);
    fputs(text_of(patch), stdout);
    report(plan, given->quiet);
    return 0;
}
