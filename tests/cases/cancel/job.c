#include "job.h"

int job_start(int id, enum how how)
{
    return job_work(how) + id;
}

int job_stop(int id, enum how how, ...)
{
    (void)id;
    return job_work(how);
}

#if defined(__cplusplus) || defined(WRAPPED)
int job_late(enum how how)
{
    return job_work(how);
}
#endif
