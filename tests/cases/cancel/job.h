// nvgen: file name=J
/* Functions with spans that a thread may leave without returning, in C and C++. */
#ifndef JOB_H
#define JOB_H

enum how { RETURNS, IS_CANCELLED, EXITS, EXITS_IN_FIELD, EXITS_IN_KEY };

/* The client defines these. The second exits the thread if its arguments are equal. */
int job_work(enum how how);
int job_check(enum how how, enum how fatal);

// nvgen: begin=job(id) bytes=id show=n(job_check(how, EXITS_IN_FIELD))
int job_start(int id, enum how how);
// nvgen: end=job(id)
int job_stop(int id, enum how how, ...);

#if defined(__cplusplus) || defined(WRAPPED)
// nvgen: begin=job(job_check(how, EXITS_IN_KEY) + 9) bytes=9
int job_late(enum how how);
#endif

#endif
