/* Phases, and the ways out of them. C89 with GNU's extensions, and C++ too. */
#include <errno.h>
#include <setjmp.h>
#include <stdio.h>

static jmp_buf back;

/* nvgen: scoped */
static int solve(int stop)
{
    int i;
    /* nvgen: phase setup */
    if (stop == 1)
        return 1;
    if (stop == 2)
        goto done;
    /* nvgen: phase iterate */
    for (i = 0; i < 2; i++) {
        /* nvgen: phase step */
        if (i)
            break;
    }
    /* nvgen: phase end */
done:
    /* nvgen: phase "tidy up" */
    return 0;
}

static void choose(int which)
{
    switch (which) {
    case 0:
        /* nvgen: phase zero */
        errno = EDOM;
        /* fall through */
    case 1: /* NOLINT(bugprone-branch-clone): they differ in their phase */
        /* nvgen: phase one level=user */
        break;
    default:
        break;
    }
}

/* nvgen: scoped */
static void leap(void)
{
    __label__ away;
    goto away;
away:
    if (errno)
        longjmp(back, 1);
}

/* nvgen: scoped */
static void land(void)
{
    if (!setjmp(back))
        leap();
}

int main(void)
{
    solve(0);
    solve(1);
    solve(2);
    choose(2);
    choose(1);
    choose(0);
    land();
    printf("%d %s:%d\n", errno == EDOM, __FILE__, __LINE__);
    return 0;
}
