#include "problems.h"

#include "core/support.h"
#include "file.h"

#include <errno.h>
#include <string.h>

struct problem {
    struct trace_problem *record;
    const struct name *domain;
    const char *label;
    struct problem *next;
};

static struct problem *problems;
static struct nvgen_arena arena;

static struct trace_problem *find(enum trace_problem_kind kind, const struct name *domain,
                                  const char *label)
{
    struct problem *problem;
    for (problem = problems; problem; problem = problem->next)
        if (problem->record->kind == kind && problem->domain == domain &&
            strcmp(problem->label, label) == 0)
            return problem->record;

    struct trace_problem fixed = {.record.type = TRACE_PROBLEM, .kind = kind};
    const char *strings[] = {name_text(domain), label, NULL};
    uint64_t offset;
    struct trace_problem *record = file_append(&fixed.record, sizeof fixed, strings, &offset);
    if (record && (label = nvgen_copy(&arena, label)) &&
        (problem = nvgen_allocate(&arena, sizeof *problem))) {
        *problem = (struct problem){record, domain, label, problems};
        problems = problem;
    }
    return record;
}

void problem_count_locked(enum trace_problem_kind kind, const struct name *domain,
                          const char *label)
{
    struct trace_problem *record = find(kind, domain, label);
    if (record)
        record->count++;
}

void problem_count(enum trace_problem_kind kind, const struct name *domain, const char *label)
{
    int saved = errno;
    file_lock();
    problem_count_locked(kind, domain, label);
    file_unlock();
    errno = saved;
}

void problems_forget(void)
{
    problems = NULL;
}
