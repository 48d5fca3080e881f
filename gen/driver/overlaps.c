#include "driver/overlaps.h"

#include "base/files.h"

struct owner {
    const struct job *job;
    const struct reason *reason; /* for those that yield to it */
};

enum { RANK_NAMED = 1, RANK_PROTOTYPE = 2, RANK_EXPRESSIONS = 4, RANKS = 8 };

static int rank_of(const struct job *job, const struct site *site)
{
    return (site->expressions ? RANK_EXPRESSIONS : 0) | (job->has_header ? RANK_PROTOTYPE : 0) |
           (site->named || site->by_rule ? RANK_NAMED : 0);
}

/* Shipped wrappers and those of --auto see only the calls into their own library, and another may
 * have that symbol. */
static const char *reach_of(const struct job *job)
{
    const struct plan_request *request = job->plan->request;
    const char *file = (request->mode == MODE_SHIP || job->is_found) && request->library &&
                               request->library->files.count
                           ? real_path(request->library->files.items[0])
                           : NULL;
    return file ? file : "";
}

/* The owner, if that is another library. */
static const struct owner *claim(struct map *owners, const char *key, const struct job *job,
                                 const struct site *site)
{
    struct owner **owner = (struct owner **)map_slot(owners, key);
    if (!*owner) {
        *owner = NEW(struct owner);
        **owner = (struct owner){job, because(REASON_OTHER_LIBRARY, job->plan->name, site->label)};
    }
    return (*owner)->job == job ? NULL : *owner;
}

/* A site keeps the symbols that no other library has. */
static void settle(struct map *owners, struct job *job, struct site *site)
{
    const struct plan_request *request = job->plan->request;
    const struct owner *other = NULL;
    const struct body *body = site->function->body;
    if (request->mode == MODE_OVERLAY && body)
        other = claim(owners, format("%s:%u", body->source->real_path, body->offset), job, site);
    size_t kept = 0;
    each (entry, site->entries) {
        const struct owner *owner =
            claim(owners, format("%s%s", entry->symbol.name, reach_of(job)), job, site);
        if (owner)
            other = owner;
        else
            site->entries.items[kept++] = *entry;
    }
    site->entries.count = kept;
    if (!other || kept)
        return;
    site->reason = other->reason;
    site->expressions = NULL;
    each (phase, site->phases)
        job->plan->phases -= phase->label != NULL;
    site->phases.count = 0;
    job->plan->wrapped--;
    job->yielded++;
}

void settle_overlaps(jobs list)
{
    if (list.count < 2)
        return;
    struct map owners = {0};
    for (int rank = RANKS - 1; rank >= 0; rank--)
        each (job, list)
            each (site, job->plan->sites)
                if (site->label && !site->reason && rank_of(job, site) == rank)
                    settle(&owners, job, site);
}
