/* From requests to plans, and from plans to files: the steps that all commands share. None of them
 * ends the program. Each reports its errors, and is then false. */
#ifndef DRIVER_JOB_H
#define DRIVER_JOB_H

#include "driver/planned.h"
#include "host/watches.h"

/* Adds a job for each request. Errors in annotations leave the jobs whole, so after those alone
 * this is true. */
bool plan_jobs(requests wanted, jobs *list);

/* The two parts of that: one library's plan, and what concerns several. */
bool plan_job(const struct resolved *resolved, struct job *job);
void reconcile_jobs(jobs list);

/* As plan_jobs, but false after any error. */
bool prepare_jobs(requests wanted, jobs *list);

/* False if one of them has nothing to wrap. */
bool have_wrappers(jobs list);

/* Writes all their output or none; but overlays one by one. Adds the files that were read and
 * written to `seen`. */
bool write_jobs(jobs list, const char *directory, struct dependencies *seen);

#endif
