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

/* The list only grows, so this needs no lock. A program with fibers comes here at every switch. */
static struct trace_problem *find(enum trace_problem_kind kind, const struct name *domain,
                                  const char *label)
{
    for (const struct problem *problem = LOAD(problems); problem; problem = problem->next)
        if (problem->record->kind == kind && problem->domain == domain &&
            strcmp(problem->label, label) == 0)
            return problem->record;
    return NULL;
}

static struct trace_problem *add(enum trace_problem_kind kind, const struct name *domain,
                                 const char *label)
{
    struct problem *problem;
    struct trace_problem fixed = {.record.type = TRACE_PROBLEM, .kind = kind};
    const char *strings[] = {name_text(domain), label, NULL};
    uint64_t offset;
    struct trace_problem *record = file_append(&fixed.record, sizeof fixed, strings, &offset);
    if (record && (label = nvgen_copy(&arena, label)) &&
        (problem = nvgen_allocate(&arena, sizeof *problem))) {
        *problem = (struct problem){record, domain, label, problems};
        STORE(problems, problem);
    }
    return record;
}

void problem_count_locked(enum trace_problem_kind kind, const struct name *domain,
                          const char *label)
{
    struct trace_problem *record = find(kind, domain, label);
    if (record || (record = add(kind, domain, label)))
        __atomic_add_fetch(&record->count, 1, __ATOMIC_RELAXED);
}

void problem_count(enum trace_problem_kind kind, const struct name *domain, const char *label)
{
    struct trace_problem *known = find(kind, domain, label);
    if (known) {
        __atomic_add_fetch(&known->count, 1, __ATOMIC_RELAXED);
        return;
    }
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
